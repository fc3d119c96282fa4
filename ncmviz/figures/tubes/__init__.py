"""Gene lineages inside a network drawn as tubes."""
