"""Names as users type them."""

from collections.abc import Iterable
from difflib import get_close_matches

from ncmviz.errors import InputError
from ncmviz.text import listed


def nearest(name: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """The known name most like this one, whatever the case, if any is alike enough.

    >>> nearest("A1", ["b1", "a1", "a2"])
    'a1'
    """
    folded = {other[:100].casefold(): other for other in known}
    matches = get_close_matches(name[:100].casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def require_known(names: Iterable[str], known: Iterable[str], *, role: str) -> None:
    """Refuse the first of `names` that is not known. `role` completes "There is no 'X' …"."""
    choices = set(known)
    for name in names:
        if name not in choices:
            match = nearest(name, sorted(choices))
            hint = (
                f"Did you mean {match!r}?" if match else f"Choose from {listed(sorted(choices))}."
            )
            raise InputError(f"There is no {name!r} {role}. {hint}")


def split_names(names: str | Iterable[str], known: Iterable[str]) -> list[str]:
    """Names given as a list, as one name, or as one string with commas between them.

    >>> split_names("A, B", "ABC"), split_names("A, B", ["A, B", "C"])
    (['A', 'B'], ['A, B'])
    """
    if not isinstance(names, Iterable):
        return [str(names)]
    if not isinstance(names, str):
        return [str(name) for name in names]
    return [names] if names in set(known) else [n.strip() for n in names.split(",") if n.strip()]
