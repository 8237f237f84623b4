"""Proofs and counterexamples: a trusted `kernel`, and a `search` that may only propose."""
