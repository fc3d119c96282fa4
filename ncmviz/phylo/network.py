"""The rooted phylogenetic network."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import ncmviz
from ncmviz.errors import InputError
from ncmviz.phylo.canonical import canonical_numbers
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.trees import Tree, quote
from ncmviz.text import listed

MAX_SPECIES = 200
MAX_RETICULATIONS = 12

Edge = tuple[int, int]
"""A parent and a child."""


@dataclass(frozen=True, repr=False)
class Network:
    """An immutable network. `==` means the same topology, whatever the lengths and γ.

    Nodes are numbered canonically, children before parents, so equal networks have equal
    edges and the root comes last. A cache of anything that reads lengths or γ is keyed by `key`.

    >>> network = Network.from_tree((("B", "A"), "C"))
    >>> print(network, network.species)
    ((A,B),C); ('A', 'B', 'C')
    """

    children: tuple[tuple[int, ...], ...]
    names: tuple[str, ...]
    """The species at each leaf, and "" at other nodes."""
    lengths: Mapping[Edge, float] = field(default_factory=dict, compare=False)
    gammas: Mapping[Edge, float] = field(default_factory=dict, compare=False)
    """Inheritance probabilities: both edges into a reticulation have one, or neither has."""

    @classmethod
    def from_draft(
        cls, draft: Draft, *, dissolve_parallel: bool = False, check: bool = True
    ) -> Network:
        """Check, tidy (in place) and freeze a draft. Only a legal move needs no check."""
        return cls.numbered(draft, dissolve_parallel=dissolve_parallel, check=check)[0]

    @classmethod
    def numbered(
        cls, draft: Draft, *, dissolve_parallel: bool = False, check: bool = True
    ) -> tuple[Network, dict[Hashable, int]]:
        """`from_draft`, with the number that each of the draft's nodes was given."""
        if check:
            _check(draft)
        draft.tidy(dissolve_parallel=dissolve_parallel)
        above, below = draft.adjacency()
        root = next(node for node, links in above.items() if not links)
        children = {node: [link.child for link in links] for node, links in below.items()}
        number = canonical_numbers(children, root, draft.names)
        gammas = {}
        for node, links in above.items():
            known = [link for link in links if link.gamma is not None]
            if len(links) == 2 and known:
                share = known[0].gamma or 0.0
                for link in links:
                    gamma = 1 - share if link.gamma is None else link.gamma
                    gammas[number[link.parent], number[node]] = gamma
        network = cls(
            children=tuple(tuple(sorted(number[c] for c in children[node])) for node in number),
            names=tuple("" if children[node] else draft.names[node] for node in number),
            lengths={
                (number[link.parent], number[link.child]): link.length
                for link in draft.links
                if link.length is not None
            },
            gammas=gammas,
        )
        return network, number

    @classmethod
    def from_tree(cls, tree: Tree) -> Network:
        """The network of a tree of nested tuples, such as one of `GeneTrees.topologies`."""
        draft = Draft()
        pending: list[tuple[Hashable, Tree]] = [(0, tree)]
        while pending:
            number, node = pending.pop()
            if isinstance(node, str):
                draft.names[number] = node
                continue
            if not isinstance(node, tuple | list):
                raise InputError(f"A tree is made of names and tuples, not {type(node).__name__}.")
            for child in node:
                link = draft.add(number, len(draft.links) + 1)
                pending.append((link.child, child))
        return cls.from_draft(draft)

    def draft(self) -> Draft:
        """An editable copy, whose nodes have this network's numbers."""
        draft = Draft(names={node: name for node, name in enumerate(self.names) if name})
        for edge in self.edges:
            draft.add(*edge, length=self.lengths.get(edge), gamma=self.gammas.get(edge))
        return draft

    def with_parameters(
        self, *, lengths: Mapping[Edge, float], gammas: Mapping[Edge, float]
    ) -> Network:
        return replace(self, lengths=dict(lengths), gammas=dict(gammas))

    def topology(self) -> Network:
        """This network without its lengths and γ."""
        return replace(self, lengths={}, gammas={}) if self.lengths or self.gammas else self

    @property
    def key(self) -> Hashable:
        """Equal only for networks whose topologies, lengths and γ are all the same."""
        parameters = frozenset(self.lengths.items()), frozenset(self.gammas.items())
        return self.children, self.names, *parameters

    @property
    def root(self) -> int:
        return len(self.children) - 1

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        return tuple((node, child) for node, below in enumerate(self.children) for child in below)

    @cached_property
    def parents(self) -> tuple[tuple[int, ...], ...]:
        parents: list[tuple[int, ...]] = [()] * len(self.children)
        for parent, child in self.edges:
            parents[child] += (parent,)
        return tuple(parents)

    @cached_property
    def reticulations(self) -> tuple[int, ...]:
        """The nodes with two parents."""
        return tuple(node for node, above in enumerate(self.parents) if len(above) == 2)

    @cached_property
    def species(self) -> tuple[str, ...]:
        return tuple(sorted(name for name in self.names if name))

    @cached_property
    def clusters(self) -> tuple[frozenset[str], ...]:
        """The species that can be reached from each node."""
        clusters: list[frozenset[str]] = []
        for name, below in zip(self.names, self.children, strict=True):
            own = frozenset([name] if name else [])
            clusters.append(own.union(*(clusters[child] for child in below)))
        return tuple(clusters)

    def newick(self, *, lengths: bool = True, gammas: bool = True) -> str:
        """Extended Newick, with the lengths and γ that the network has unless told otherwise."""
        tags: dict[int, str] = {}

        def write(node: int) -> str:
            if node in tags:
                return tags[node]
            if self.names[node]:
                return quote(self.names[node])
            if len(self.parents[node]) == 2:
                tags[node] = f"#H{len(tags) + 1}"
            below = sorted(self.children[node], key=lambda child: min(self.clusters[child]))
            parts = [write(child) + numbers((node, child)) for child in below]
            return f"({','.join(parts)}){tags.get(node, '')}"

        def numbers(edge: Edge) -> str:
            length = f"{self.lengths[edge]:.12g}" if lengths and edge in self.lengths else ""
            if gammas and edge in self.gammas:
                return f":{length}::{self.gammas[edge]:.12g}"
            return length and f":{length}"

        return write(self.root) + ";"

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        return self.newick()

    def __repr__(self) -> str:
        return f"<Network {self}>"

    def _repr_svg_(self) -> str:
        """Drawn through the package's lazy facade, since figures are built on this module."""
        return str(ncmviz.figures.draw_network(self, lengths=True, gammas=True))


def check_same_species(first: Network, second: Network, *, purpose: str) -> None:
    """`purpose` begins the sentence "… needs the same species in both networks"."""
    if unshared := sorted(set(first.species) ^ set(second.species)):
        raise InputError(
            f"{purpose} needs the same species in both networks; one lacks {listed(unshared)}. "
            "Add or remove species."
        )


def _check(draft: Draft) -> None:
    above, below = draft.adjacency()
    species = Counter(
        draft.names[n] for n, links in below.items() if not links and n in draft.names
    )
    for name, count in species.items():
        if count > 1:
            raise InputError(f"The species {name!r} appears {count} times; each must appear once.")
    if not 2 <= len(species) <= MAX_SPECIES:
        raise InputError(f"A network needs 2 to {MAX_SPECIES} species, not {len(species)}.")
    if any(len(links) > 2 for links in above.values()):
        raise InputError("A reticulation must have exactly two parents.")
    reticulations = sum(len(links) == 2 for links in above.values())
    if reticulations > MAX_RETICULATIONS:
        raise InputError(
            f"A network may have at most {MAX_RETICULATIONS} reticulations, not {reticulations}."
        )
    if reticulations:
        graph: dict[Hashable, list[Hashable]] = {
            node: [link.parent for link in links] for node, links in above.items()
        }
        try:
            TopologicalSorter(graph).prepare()
        except CycleError:
            raise InputError(
                "The network has a cycle: a reticulation would be its own ancestor."
            ) from None
    if sum(not links for links in above.values()) != 1:
        raise InputError("A network must have exactly one root.")
