"""The declared network, what statements mean in it, and exact catalogues."""
