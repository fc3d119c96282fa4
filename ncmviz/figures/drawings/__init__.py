"""Networks and trees as SVG."""
