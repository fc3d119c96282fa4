"""The left column: Newick, scores and τ."""
