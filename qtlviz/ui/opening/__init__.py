"""Opening files in the dashboard: the upload, its preview, and the store."""
