"""The figures of the follow-up questions about a peak."""
