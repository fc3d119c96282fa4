"""The one recursion behind every score."""
