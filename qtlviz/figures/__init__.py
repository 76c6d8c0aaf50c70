"""Results as plotly figures. Nothing here computes statistics."""
