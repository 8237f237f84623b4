"""The Monte Carlo of Figure 3."""
