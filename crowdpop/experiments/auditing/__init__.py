"""What a user's data says about the paper's assumptions, and what follows."""
