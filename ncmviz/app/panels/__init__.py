"""The views on the right of the screen, in one folder for each tab."""
