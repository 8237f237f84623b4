"""Tiny exact worlds and datasets, and the enumerator that is the oracle for the formulas."""
