"""Run IQ-TREE on four-taxon site-pattern counts, for the tests and the benchmark."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

IQTREE = shutil.which("iqtree2")
NEWICK = ("((A,B),C,D);", "((A,C),B,D);", "((A,D),B,C);")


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
