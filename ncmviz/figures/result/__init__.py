"""The drawings of what `infer` finds."""
