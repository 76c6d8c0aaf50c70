"""The Scan page and its controls."""
