"""A network drawn to scale as populations, with the lineages of one locus inside."""
