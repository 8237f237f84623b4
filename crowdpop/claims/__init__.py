"""The ledger: each claim of the paper and the poster, declared once."""
