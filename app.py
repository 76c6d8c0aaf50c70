"""`python app.py [FILE...]` opens the dashboard."""

from qtlviz.cli import main

if __name__ == "__main__":
    main()
