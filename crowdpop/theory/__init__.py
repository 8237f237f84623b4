"""The model, the assumption language, derivation and decision."""
