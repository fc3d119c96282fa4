"""Four-taxon site patterns under heterotachy, and the methods that judge them."""
