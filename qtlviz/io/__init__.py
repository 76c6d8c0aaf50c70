"""Reading and writing crosses."""
