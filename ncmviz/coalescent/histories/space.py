"""All the histories of one binary gene tree in a network: what is known of them before τ is."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import LEAST_COST, PROBABILITY
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.engine.plan import EDGE, LEAF, MEET, ROOT
from ncmviz.coalescent.factors import STAGES, mdc_factors, ncm_factors
from ncmviz.coalescent.histories.history import History, Passage
from ncmviz.coalescent.histories.k_best import KBestPaths, sorted_by_target
from ncmviz.coalescent.prior import Prior
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree, post_order
from ncmviz.progress import Progress


@dataclass(frozen=True, eq=False)
class HistorySpace:
    network: Network
    tree: Tree
    species_of: Mapping[str, str]
    graph: HistoryGraph

    @classmethod
    def of(
        cls, network: Network, tree: Tree, species_of: Mapping[str, str], progress: Progress
    ) -> HistorySpace:
        graph = sorted_by_target(HistoryGraph.of_tree(network, tree, species_of, progress))
        return cls(network, tree, species_of, graph)

    @cached_property
    def count(self) -> int:
        return self.graph.count()

    @cached_property
    def mdc_cost(self) -> int:
        return int(self._least_extra[1][self._final])

    @cached_property
    def optimal(self) -> HistorySpace:
        """Only the histories of least cost: those whose every arc makes its state most cheaply."""
        (extra, least), arcs = self._least_extra, self.graph.arcs
        costs = least[arcs["left"]] + least[arcs["right"]] + extra[arcs["factor"]]
        tight = arcs.compress(costs == least[arcs["target"]])
        return replace(self, graph=replace(self.graph, arcs=tight))

    def probability(self, prior: Prior) -> float:
        return float(self.graph.values(self._factors(prior), PROBABILITY)[self._final])

    def best_first(self, prior: Prior) -> Iterator[History]:
        ranking = KBestPaths(self.graph, self._factors(prior))
        rank = 0
        while way := ranking.way(self._final, rank):
            passages = self._passages(ranking, rank)
            chance = math.exp(-way.cost)
            yield History(self.network, self.tree, passages, self.species_of, prior, chance)
            rank += 1

    @property
    def _final(self) -> int:
        return int(self.graph.finals[0])

    def _factors(self, prior: Prior) -> Floats:
        return self.graph.factors(ncm_factors(self.graph.shape[1] - 1, prior.tau, prior.mean))

    @cached_property
    def _least_extra(self) -> tuple[Floats, Floats]:
        """The extra lineages of each factor, and the fewest with which each state can be made."""
        extra = self.graph.factors(mdc_factors(self.graph.shape[1] - 1))
        return extra, self.graph.values(extra, LEAST_COST)

    def _passages(self, ranking: KBestPaths, rank: int) -> dict[Edge, Passage]:
        """Follow one way down from the root, reading the lineages off its states."""
        states, steps = self.graph.states, self._steps
        passages = {}
        pending = [(len(steps) - 1, self._final, rank)]
        while pending:
            step, state, rank = pending.pop()
            kind, stage, left, right, source, target = steps[step]
            if kind == LEAF:
                continue
            way = ranking.way(state, rank)
            assert way
            pending.append((left, way.left, way.left_rank))
            if kind == MEET:
                pending.append((right, way.right, way.right_rank))
            elif kind in (EDGE, ROOT):
                node, slot = divmod(stage, STAGES)
                parent = self.network.parents[node][slot] if kind == EDGE else -1
                there_before = 0 if source == target else states.item(way.left, target)
                passages[node, parent] = Passage(
                    self._lineages(states.item(way.left, source)),
                    self._lineages(states.item(state, target) - there_before),
                )
        return {(parent, node): passages[node, parent] for node, parent in sorted(passages)}

    @cached_property
    def _steps(self) -> list[tuple[int, ...]]:
        steps = self.graph.steps[["kind", "stage", "left", "right", "source", "target"]]
        return steps[: steps["kind"].argmax() + 1].tolist()

    @cached_property
    def _subtrees(self) -> list[tuple[int, Tree]]:
        """Each lineage's key, which in a binary tree is one bit."""
        return list(zip(self.graph.node_keys.tolist(), post_order(self.tree), strict=True))

    def _lineages(self, keys: int) -> tuple[Tree, ...]:
        return tuple([subtree for key, subtree in self._subtrees if keys & key])
