"""The Monte Carlo of Figure 3, under the paper's prior or under a user's statements."""
