"""Numbers as users type them in a field."""

from ncmviz.errors import InputError


def typed_number(text: str, name: str) -> float:
    """`name` begins the refusal, as in "The seed".

    >>> typed_number("1e3", "The number of loci")
    1000.0
    """
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{name} must be a number without commas, not “{text}”.") from None


def typed_whole(text: str, name: str) -> int:
    value = typed_number(text, name)
    if not value.is_integer():
        raise InputError(f"{name} must be a whole number, not {text}.")
    return int(value)
