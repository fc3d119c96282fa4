"""The papers' networks and the built-in data sets."""
