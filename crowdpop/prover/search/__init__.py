"""All that simplifies, samples or guesses. A bug here can cost a proof, but never make one."""
