"""The heterotachy lab."""
