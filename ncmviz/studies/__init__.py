"""Experiments built on scoring and search."""
