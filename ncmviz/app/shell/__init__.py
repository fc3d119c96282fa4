"""The frame of the screen: header and tabs."""
