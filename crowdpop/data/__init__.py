"""Ratings tables: reading, simulating and downloading them."""
