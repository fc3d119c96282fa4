"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that ncmviz cannot use. The message names the place, the cause and the remedy."""
