"""Verdicts and arguments, with their mathematics."""
