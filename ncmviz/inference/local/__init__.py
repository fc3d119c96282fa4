"""Local search, for problems with too many candidates to score them all."""
