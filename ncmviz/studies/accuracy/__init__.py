"""How often each criterion finds the true network."""
