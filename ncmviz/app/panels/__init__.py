"""One module for each view on the right of the screen."""
