"""The panels that answer follow-up questions about the selected peak."""
