"""The grammars of tree files."""
