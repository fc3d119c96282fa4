"""The accuracy lab."""
