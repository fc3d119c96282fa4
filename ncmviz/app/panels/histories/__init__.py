"""The Histories tab."""
