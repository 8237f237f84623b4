"""The audit's verdict and report."""
