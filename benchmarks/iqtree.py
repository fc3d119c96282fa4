"""Run IQ-TREE on site-pattern counts or on simulated loci, for the tests and the benchmarks."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network

IQTREE = shutil.which("iqtree2")
NEWICK = ("((A,B),C,D);", "((A,C),B,D);", "((A,D),B,C);")
_SUBSTITUTIONS = 0.005
"""At a site, in one coalescent unit."""
_OUTGROUP, _OUTGROUP_GAP = "out", 5.0


def write_alignment(folder: Path, examples: Sequence[str], counts: Sequence[float]) -> Path:
    """A FASTA file with `counts` sites of each class, going through equivalent bases in turn."""
    swaps = [str.maketrans("AGCT", bases) for bases in ("AGCT", "GATC", "CTAG", "TCGA")]
    sites = [
        example.translate(swaps[copy % 4])
        for example, count in zip(examples, counts, strict=True)
        for copy in range(int(count))
    ]
    rows = zip("ABCD", zip(*sites, strict=True), strict=True)
    path = folder / "sites.fasta"
    path.write_text("".join(f">{taxon}\n{''.join(bases)}\n" for taxon, bases in rows))
    return path


def iqtree_log_likelihood(alignment: Path, model: str, tree: int | None = None) -> float:
    """IQ-TREE's best log-likelihood on one of the three trees, or after its own search."""
    command = [str(IQTREE), "-s", alignment.name, "-m", model, "-seed", "1", "-redo", "-quiet"]
    if tree is not None:
        alignment.with_name("tree.nwk").write_text(NEWICK[tree])
        command += ["-te", "tree.nwk", "-me", "0.0001"]
    subprocess.run(command, cwd=alignment.parent, check=True, capture_output=True)
    report = alignment.with_name(f"{alignment.name}.iqtree").read_text()
    return float(re.findall(r"Log-likelihood of the tree: (\S+)", report)[0])


def estimated_gene_trees(
    network: Network, folder: Path, *, loci: int, sites: int, seed: int
) -> GeneTrees:
    """IQ-TREE's trees for alignments that msprime evolves on a dated network, both under JC69."""
    import msprime

    names, alignments = [*network.species, _OUTGROUP], folder / "loci"
    alignments.mkdir()
    genealogies = msprime.sim_ancestry(
        dict.fromkeys(names, 1),
        demography=_demography(network),
        ploidy=1,
        sequence_length=sites,
        num_replicates=loci,
        random_seed=seed + 1,
    )
    for number, genealogy in enumerate(genealogies):
        mutated = msprime.sim_mutations(
            genealogy, _SUBSTITUTIONS, random_seed=seed * loci + number + 1
        )
        rows = mutated.alignments(reference_sequence=("ACGT" * sites)[:sites])
        text = "".join(f">{name}\n{row}\n" for name, row in zip(names, rows, strict=True))
        (alignments / f"{number}.fasta").write_text(text)
    options = "-S loci -m JC --fast --keep-ident -seed 1 -quiet --prefix genes"
    subprocess.run([str(IQTREE), *options.split()], cwd=folder, check=True, capture_output=True)
    return read_gene_trees(folder / "genes.treefile", outgroup=_OUTGROUP)


def _demography(network: Network) -> object:
    """A population above each node, whose lineages move on at the ages of the node's parents."""
    import msprime

    model, ages = msprime.Demography(), []
    names = [name or f"node{node}" for node, name in enumerate(network.names)]
    for name in (*names, _OUTGROUP):
        model.add_population(name=name, initial_size=1)
    for node, below in enumerate(network.children):
        ages.append(max((ages[child] + network.lengths[node, child] for child in below), default=0))
    for node, above in enumerate(network.parents[:-1]):
        *minor, major = sorted(above, key=ages.__getitem__)
        for parent in (*minor, major):
            share = 1 if parent == major else network.gammas[parent, node]
            model.add_mass_migration(
                ages[parent], source=names[node], dest=names[parent], proportion=share
            )
    model.add_mass_migration(
        ages[-1] + _OUTGROUP_GAP, source=names[-1], dest=_OUTGROUP, proportion=1
    )
    model.sort_events()
    return model
