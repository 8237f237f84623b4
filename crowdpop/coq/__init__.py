"""Proved goals as a Coq project: a library of rules, and a file of theorems for each setting."""
