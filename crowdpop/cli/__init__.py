"""Argument handling: one module per command, which imports its work only when run."""
