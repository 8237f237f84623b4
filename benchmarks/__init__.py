"""Timings and calibration studies. As a package, it comes before any installed one of this name."""
