"""The questions that follow from finding a peak. Each takes a `Peak` and gives an `Answer`."""
