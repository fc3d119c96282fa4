"""From files to a set of gene trees."""
