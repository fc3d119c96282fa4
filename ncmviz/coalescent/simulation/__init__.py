"""Gene trees drawn from a network."""
