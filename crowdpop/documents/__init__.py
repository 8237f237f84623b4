"""A document tree, a writer for each format, and the one rule for writing files."""
