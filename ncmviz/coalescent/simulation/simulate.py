"""Drawing gene trees from a network under the multispecies network coalescent."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats, Nodes
from ncmviz.coalescent.distribution import Individuals, sample_individuals
from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.mechanisms import Mechanism, parameter_draw
from ncmviz.compiled import kernel
from ncmviz.errors import InputError, check_count, shown
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.network import MAX_SPECIES, Network, check_same_species
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, silent

MAX_SIMULATED_LEAVES = 20_000_000
"""Loci times individuals."""
_LEAVES_PER_BATCH = 60_000

Seed = int | Sequence[int] | None


def simulate(
    network: NetworkLike,
    *,
    loci: int,
    seed: Seed = None,
    individuals: Individuals = None,
    mechanism: Mechanism = "common",
    tau: float = math.inf,
    prior_mean: float = 1.0,
    second: NetworkLike | None = None,
    second_share: float = 0.5,
    progress: Progress = silent,
) -> GeneTrees:
    """Gene-tree topologies for independent loci. The same seed gives the same trees.

    Args:
        network: Unless the mechanism is "prior", it needs lengths in coalescent units.
        loci: How many gene trees to draw.
        seed: None draws other trees each time.
        individuals: A number for all species, or for some by name. Several of species B are
            called B_1, B_2 and so on.
        mechanism: Under "common", all loci share the network's lengths and γ. Under "uniform",
            each draws its own as in Tidwell & Nakhleh: times between 0 and twice the network's,
            and γ between 0 and 1. Under "lengths", it draws only the times so. Under "prior", it
            draws everything from NCM's prior.
        tau: The longest edge that the prior allows.
        prior_mean: The prior's mean before that cut-off.
        second: Another network that some loci come from, as on a sex chromosome.
        second_share: The chance that a locus comes from `second`.
        progress: Called with the fraction done.

    Returns:
        The gene trees, which remember their loci.

    >>> simulate("((A,B):1,C);", loci=1000, seed=1)
    <GeneTrees: 1000 loci, 3 topologies, 3 species>
    >>> simulate("(A,B);", loci=5, individuals={"B": 2}, mechanism="prior").individuals
    ('A', 'B_1', 'B_2')
    """
    networks = [read_network(source) for source in (network, second) if source is not None]
    species_of = sample_individuals(networks[0], individuals)
    names, sampled = list(species_of), list(species_of.values())
    check_count(len(names), "The number of individuals", least=2, most=MAX_SPECIES)
    check_count(loci, "The number of loci", least=1, most=MAX_SIMULATED_LEAVES // len(names))
    if second is not None:
        _check_mixture(networks[0], networks[1], second_share)
    draws = [parameter_draw(part, sampled, mechanism, Prior(tau, prior_mean)) for part in networks]
    arrays = [network_arrays([part], sampled) for part in networks]
    rng = random_numbers(seed)

    numbers: dict[bytes, int] = {}
    topologies: list[Tree] = []
    topology = np.empty(loci, np.int32)
    batch = _LEAVES_PER_BATCH // max(len(names), len(networks[0].species))
    for start in range(0, loci, batch):
        progress(start / loci)
        count = min(batch, loci - start)
        source = rng.random(count) < second_share if second is not None else np.zeros(count, bool)
        codes = np.empty((count, len(names)), np.int32)
        for part, (draw, (parents, leaf_of)) in enumerate(zip(draws, arrays, strict=True)):
            size = int(np.count_nonzero(source == part))
            codes[source == part] = coalesce(
                parents[0], leaf_of[0], *draw(rng, size), size, rng, *blank_record(0, 0, 0)
            )
        keys = codes.view(f"V{codes.strides[0]}").ravel().tolist()
        topology[start : start + count] = [numbers.setdefault(key, len(numbers)) for key in keys]
        found, first = np.unique(topology[start : start + count], return_index=True)
        fresh = codes[first[found >= len(topologies)]].tolist()
        topologies += [decode_tree(row, names) for row in fresh]
    by_locus = Loci(
        [str(number + 1) for number in range(loci)],
        np.arange(loci, dtype=np.int32),
        topology,
        np.ones(loci),
    )
    return GeneTrees.from_loci(topologies, by_locus, species_of=species_of)


def random_numbers(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise InputError(f"A seed must be a whole number, 0 or more, not {seed!r}.") from error


def _check_mixture(first: Network, second: Network, share: float) -> None:
    check_same_species(first, second, purpose="A mixture")
    if not (isinstance(share, Real) and 0 <= share <= 1):
        raise InputError(f"The second network's share must be from 0 to 1, not {shown(share)}.")


def blank_record(loci: int, individuals: int, nodes: int) -> tuple[NDArray[np.int8], Floats]:
    """The `routes` and `times` for `coalesce` to fill. With no loci, it records nothing."""
    return np.full((loci, individuals, nodes), -1, np.int8), np.zeros((loci, individuals))


@kernel
def coalesce(
    parents: Nodes,
    leaf_of: Nodes,
    lengths: Floats,
    gammas: Floats,
    loci: int,
    rng: np.random.Generator,
    routes: NDArray[np.int8],
    times: Floats,
) -> NDArray[np.int32]:
    """A row for each locus, which is equal for equal topologies.

    A lineage goes by its first individual. When lineage b is the k-th to join lineage a,
    entry b becomes a × individuals + k.

    routes[locus, lineage, node] becomes the parent slot by which a lineage leaves a node, and
    times[locus, b] how far up its last edge lineage b joins another.
    """
    size = len(leaf_of)
    codes = np.zeros((loci, size), np.int32)
    waiting_at, joins, group = np.empty(size, np.int64), np.empty(size, np.int64), leaf_of.copy()
    for locus in range(loci):
        row, is_recorded = locus % len(lengths), locus < len(routes)
        for lineage in range(size):
            waiting_at[lineage], joins[lineage] = leaf_of[lineage], 0
        for node in range(len(parents)):
            is_hybrid = parents[node, 1] >= 0
            for slot in range(1 + is_hybrid):
                count = 0
                for lineage in range(size):
                    if waiting_at[lineage] != node:
                        continue
                    if slot or not is_hybrid or rng.random() < gammas[row, node]:
                        waiting_at[lineage] = parents[node, slot]
                        group[count] = lineage
                        count += 1
                        if is_recorded:
                            routes[locus, lineage, node] = slot
                length = lengths[row, node, slot] if parents[node, slot] >= 0 else math.inf
                time = 0.0
                while count > 1:
                    time -= math.log1p(-rng.random()) / (count * (count - 1) / 2)
                    if time >= length:
                        break
                    one, other = divmod(int(rng.random() * count * (count - 1)), count - 1)
                    other += other >= one
                    kept, joined = min(group[one], group[other]), max(group[one], group[other])
                    codes[locus, joined] = kept * size + joins[kept]
                    joins[kept] += 1
                    waiting_at[joined] = -1
                    if is_recorded:
                        times[locus, joined] = time
                    count -= 1
                    group[one] = kept
                    group[other] = group[count]
    return codes


def decode_tree(code: list[int], names: Sequence[str]) -> Tree:
    size = len(names)
    subtrees: list[Tree] = list(names)
    for joined in sorted(range(1, size), key=lambda b: (-(code[b] // size), code[b])):
        kept = code[joined] // size
        subtrees[kept] = (subtrees[kept], subtrees[joined])
    return subtrees[0]
