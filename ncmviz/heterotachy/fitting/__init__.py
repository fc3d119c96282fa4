"""Maximum-likelihood fits of four-taxon trees."""
