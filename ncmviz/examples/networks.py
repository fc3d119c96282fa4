"""The networks of Tidwell & Nakhleh (2020), Fig. 2, 4 and 6."""

import math
import re
from collections.abc import Sequence
from numbers import Real

from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.network import Network

SCENARIOS = {
    "I": "((A:t1+t2,((B:t1,C:t1):t2)#H1:0::0.5):t3,(#H1:0,D:t1+t2):t3);",
    "II": "(((A:t1,(B:t1)#H1:0::0.5):t2,(#H1:0,C:t1):t2):t3,"
    "((D:t1,(E:t1)#H2:0::0.5):t2,(#H2:0,F:t1):t2):t3);",
    "III": "((A:t1+t2+t3,(((B:t1,(C:t1)#H2:0::0.5):t2,(#H2:0,D:t1):t2):t3)#H1:0::0.5):t4,"
    "(#H1:0,E:t1+t2+t3):t4);",
    "IV": "((A:t1+t2+t3,((B:t1+t2,(C:t1,(D:t1)#H2:0::0.5):t2):t3)#H1:0::0.5):t4,"
    "(#H1:0,((#H2:0,E:t1):t2,F:t1+t2):t3):t4);",
}

_FIGURES = {
    "4a": "((A,((B,C),#H1)),(D)#H1);",
    "4b": "(((A,(B,#H1)),(C)#H1),((D)#H2,((#H2,E),F)));",
    "4c": "((A,(((B)#H2,((#H2,C),D)))#H1),(#H1,E));",
    "6a": "((((col,gam),#H2))#H1,(((((ara)#H2,#H1),(qua)#H3),mel),(mer,#H3)));",
    "6b": "(((((col,(gam)#H3),ara),((qua,#H3),#H2)),(mel,#H1)),((mer)#H2)#H1);",
    "6c": "(((((col,gam),ara),((qua,#H3),#H1)),((mel)#H3)#H2),((mer,#H2))#H1);",
}


def scenario(name: str, *, times: Sequence[float] = (1, 1, 1, 1)) -> Network:
    """Scenario I, II, III or IV of Tidwell & Nakhleh's Fig. 2.

    Args:
        name: "I", "II", "III" or "IV".
        times: The intervals t1 to t4, in coalescent units.

    Returns:
        The network with those lengths, and every γ = 0.5.

    >>> print(scenario("I", times=(1, 2, 3, 4)))
    ((A:3,((B:1,C:1):2)#H1:0::0.5):3,(#H1:0::0.5,D:3):3);
    """
    if name not in SCENARIOS:
        raise InputError(f"The scenarios are {', '.join(SCENARIOS)}, not {name!r}.")
    if len(times) != 4 or not all(isinstance(t, Real) and 0 <= t < math.inf for t in times):
        raise InputError(f"The times t1 to t4 are four finite numbers, 0 or more, not {times!r}.")

    def total(terms: re.Match[str]) -> str:
        return str(float(sum(times[int(term[1]) - 1] for term in terms[0].split("+"))))

    return parse_network(re.sub(r"t\d(\+t\d)*", total, SCENARIOS[name]))


def paper_network(figure: str) -> Network:
    """A network that Tidwell & Nakhleh inferred.

    Args:
        figure: "4a", "4b", "4c", "6a", "6b" or "6c".

    Returns:
        The network, without lengths or γ.

    >>> paper_network("4a").species
    ('A', 'B', 'C', 'D')
    """
    if figure not in _FIGURES:
        raise InputError(f"The figures are {', '.join(_FIGURES)}, not {figure!r}.")
    return parse_network(_FIGURES[figure])
