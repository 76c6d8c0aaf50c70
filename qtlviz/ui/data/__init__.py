"""The Data page: what is wrong with a cross, the remedies, and the evidence."""
