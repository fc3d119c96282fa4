"""Serving the app: on its own, or from a Jupyter server."""
