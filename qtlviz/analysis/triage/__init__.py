"""Triage: scan every trait of a cross, and say which deserve a closer look.

`run` cuts the traits into batches and keeps `checkpoints`; `workers` (or a Dask `cluster`) turn
each `batch` into `rows`, the standard scans `together` and the other methods a trait `alone`.
"""
