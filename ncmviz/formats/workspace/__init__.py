"""Stored work: workspace files and shared links."""
