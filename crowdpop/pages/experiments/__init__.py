"""The experiments' tables and figures."""
