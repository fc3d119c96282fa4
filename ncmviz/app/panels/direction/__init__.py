"""The Direction tab."""
