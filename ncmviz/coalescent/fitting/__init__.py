"""Maximum-likelihood lengths and γ."""
