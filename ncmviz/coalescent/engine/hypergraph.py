"""The arcs of one sweep, kept so that they can be read again under other factors."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ncmviz.arrays import Floats, Keys, Nodes, Records
from ncmviz.coalescent.criteria import COUNT
from ncmviz.coalescent.engine.batches import sample_leaves
from ncmviz.coalescent.engine.buffers import FULL, growing_buffers
from ncmviz.coalescent.engine.join_rules import (
    MAX_LEAVES,
    JoinRules,
    blank_rules,
    complete_rules,
    fill_tree_rules,
)
from ncmviz.coalescent.engine.lineage_sets import forget
from ncmviz.coalescent.engine.packing import pack_trees
from ncmviz.coalescent.engine.plan import network_arrays, plan_sweeps, plan_width
from ncmviz.coalescent.engine.sweep import evaluate, sweep
from ncmviz.coalescent.factors import STAGES
from ncmviz.compiled import lean_kernel
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, leaves
from ncmviz.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class HistoryGraph:
    arcs: Records
    """In an order that makes every state before it is used."""
    states: Keys
    """states[state, column]: the sum of the keys of the lineages in each column."""
    steps: Records
    finals: Keys
    """The final state of each gene tree."""
    node_keys: Keys
    """The key of each node of the gene tree, in post-order; of each individual, for all trees."""
    shape: tuple[int, int, int]
    """An arc's factor is a flat index into a table of this shape: [stage, u, v]."""

    @classmethod
    def of_tree(
        cls,
        network: Network,
        tree: Tree,
        species_of: Mapping[str, str],
        progress: Progress = silent,
    ) -> HistoryGraph:
        """Every history of one gene tree."""
        individuals = list(leaves(tree))
        packed = pack_trees([tree], individuals)
        parents, leaf_of = network_arrays([network], [species_of[name] for name in individuals])
        rules, node_keys = blank_rules(), np.empty(2 * MAX_LEAVES, np.int64)
        fill_tree_rules(packed.parents, rules, node_keys, named=True)
        sampled = np.empty(parents.shape[1], np.int64)
        sample_leaves(packed.individuals, node_keys, leaf_of[0], sampled)
        node_keys = node_keys[: len(packed.parents)]
        with _sweeping(parents, sampled, rules, node_keys, len(individuals), progress) as graph:
            return graph._copy()

    @classmethod
    def of_all_trees(cls, network: Network, species: Sequence[str]) -> HistoryGraph:
        """The trees of `all_gene_trees`, given the species of each of the sorted individuals."""
        with _sweeping_all_trees(network, species) as graph:
            return graph._copy()

    def _copy(self) -> HistoryGraph:
        return replace(self, arcs=self.arcs.copy(), states=self.states.copy())

    def factors(self, table: Floats) -> Floats:
        """A factor table, flattened as the arcs index it."""
        size = self.shape[1]
        return np.resize(table[:, :size, :size], self.shape).ravel()

    def values(self, factors: Floats, algebra: int) -> Floats:
        """The value of every state."""
        values = np.empty(len(self.states))
        evaluate(self.arcs, factors, algebra, values)
        return values

    def scores(self, table: Floats, algebra: int) -> Floats:
        """The value of each gene tree under a factor table."""
        return self.values(self.factors(table), algebra)[self.finals]

    def gradient(self, factors: Floats, values: Floats, weights: Floats) -> Floats:
        """The derivative of Σ weight × P(gene tree) by each factor, shaped as a table.

        With weights of 1/P, a factor times its derivative is how often it is expected to occur.
        """
        adjoints, gradient = np.zeros(len(values)), np.zeros(len(factors))
        adjoints[self.finals] = weights
        _propagate_adjoints(self.arcs, factors, values, adjoints, gradient)
        return gradient.reshape(self.shape)

    def count(self) -> int:
        """The exact number of histories, for a binary gene tree."""
        count = self.values(np.empty(0), COUNT)[self.finals].sum()
        if count < 2**53:
            return int(count)
        # The same recursion, uncompiled, on integers of any size.
        exact = np.empty(len(self.states), object)
        evaluate.py_func(self.arcs, None, COUNT, exact)  # type: ignore[attr-defined]
        return int(exact[self.finals].sum())


def score_all_trees(
    network: Network, species: Sequence[str], table: Floats, algebra: int
) -> Floats:
    """The values of the final states of `HistoryGraph.of_all_trees`, without keeping the graph."""
    with _sweeping_all_trees(network, species) as graph:
        return graph.scores(table, algebra)


def _sweeping_all_trees(
    network: Network, species: Sequence[str]
) -> AbstractContextManager[HistoryGraph]:
    parents, leaf_of = network_arrays([network], species)
    rules, keys = complete_rules(len(species))
    sampled = np.zeros(parents.shape[1], np.int64)
    np.add.at(sampled, leaf_of[0], keys)
    return _sweeping(parents, sampled, rules, keys, len(species), silent)


@contextmanager
def _sweeping(
    parents: Nodes,
    sampled: Keys,
    rules: JoinRules,
    node_keys: Keys,
    lineages: int,
    progress: Progress,
) -> Iterator[HistoryGraph]:
    """A graph that still lies in the sweep's buffers."""
    steps = plan_sweeps(parents)[0]
    width = plan_width(steps)
    shape = (STAGES * parents.shape[1], lineages + 1, lineages + 1)
    with growing_buffers(progress) as buffers:
        for work in buffers:
            forget(work.memo)
            arcs, first, stop = sweep(steps, width, sampled, rules, False, np.empty(shape), work)
            if arcs != FULL:
                break
        states = work.states[: stop * width].reshape(stop, width)
        finals = first + np.argsort(states[first:].sum(axis=1))
        yield HistoryGraph(work.arcs[:arcs], states, steps, finals, node_keys, shape)


@lean_kernel
def _propagate_adjoints(
    arcs: Records, factors: Floats, values: Floats, adjoints: Floats, gradient: Floats
) -> None:
    for index in range(len(arcs) - 1, -1, -1):
        arc = arcs[index]
        adjoint = adjoints[arc.target] * arc.share
        gradient[arc.factor] += adjoint * values[arc.left] * values[arc.right]
        adjoint *= factors[arc.factor]
        adjoints[arc.left] += adjoint * values[arc.right]
        adjoints[arc.right] += adjoint * values[arc.left]
