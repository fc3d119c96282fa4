"""The coalescent histories of a gene tree."""
