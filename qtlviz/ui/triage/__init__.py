"""The Triage page: every trait, ranked."""
