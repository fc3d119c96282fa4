"""Lessons: their format, their answers and the game, without widgets."""
