"""What users take away: reports, files and code."""
