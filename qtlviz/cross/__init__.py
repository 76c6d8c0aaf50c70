"""The cross itself: maps, cross types, genotype probabilities, checks and simulation."""
