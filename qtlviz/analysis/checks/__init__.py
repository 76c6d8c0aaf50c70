"""What is wrong with a cross, before anyone scans it. `report.check` runs every check."""
