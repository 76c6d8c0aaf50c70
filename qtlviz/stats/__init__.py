"""Arrays in, arrays out. All compiled kernels live here."""
