"""What the files leave unsaid: codes, cross type, the X, sex, direction and map units."""
