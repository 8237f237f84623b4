"""The only code that can accept a proof. It imports nothing from `search`."""
