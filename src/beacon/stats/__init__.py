"""Metrics, uncertainty, calibration and operating points."""
