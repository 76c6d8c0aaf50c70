"""`python -m qtlviz` is the `qtlviz` command."""

from qtlviz.cli import main

main()
