"""Speed and calibration suites. Run each as `python -m benchmarks.NAME`."""
