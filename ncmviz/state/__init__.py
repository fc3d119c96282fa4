"""The user's choices, undo, jobs and results, without widgets."""
