"""Time and memory of reading gene trees: python -m benchmarks.reading [--full].

Each file is read in a process of its own, under a cap on memory and time.
"""

import gzip
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.timing import print_table
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.inventory import scan_uploads
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of, read_gene_trees

PAPER_TREES = 279_100
Case = tuple[str, Callable[[Path], object], dict[str, Any]]


def random_trees(
    count: int, leaves: int, *, digits: int = 0, supports: bool = False
) -> Iterator[str]:
    """Trees with uniformly random joins, which are far more varied than real ones."""
    rng = random.Random(1)
    lengths = cycle([f":{rng.random():.{digits}f}" if digits else "" for _ in range(9973)])
    labels = cycle([str(rng.randrange(101)) if supports else "" for _ in range(997)])
    names = [chr(ord("A") + i) if leaves <= 26 else f"t{i}" for i in range(leaves)]
    for _ in range(count):
        forest = [name + next(lengths) for name in names]
        for size in range(leaves, 1, -1):
            first = forest.pop(int(rng.random() * size))
            other = int(rng.random() * (size - 1))
            forest[other] = f"({first},{forest[other]}){next(labels)}{next(lengths)}"
        yield forest[0] + ";\n"


def written(lines: Callable[[], Iterator[str]]) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with path.open("w") as file:
            file.writelines(lines())

    return write


def trees(count: int, leaves: int, **style: Any) -> Callable[[Path], None]:
    return written(lambda: random_trees(count, leaves, **style))


def copies(count: int, leaves: int, **style: Any) -> Callable[[Path], None]:
    return written(lambda: islice(cycle(random_trees(PAPER_TREES, leaves, **style)), count))


def phylonet_file() -> Iterator[str]:
    yield "#NEXUS\nBEGIN TREES;\n"
    for number, tree in enumerate(random_trees(PAPER_TREES, 6, digits=4)):
        yield f"Tree gt{number} = {tree}"
    loci = ",".join(f"{{gt{n}-gt{n + 99}}}" for n in range(0, PAPER_TREES, 100))
    yield f"END;\nBEGIN PHYLONET;\nInferNetwork_MP ({loci}) 1;\nEND;\n"


def per_gene_tips() -> Iterator[str]:
    for locus, tree in enumerate(random_trees(20_000, 6, digits=6)):
        yield f"OG{locus}: " + re.sub("[A-F]", rf"Genus\g<0>_g{locus}.t1", tree)


def bootstrap_archive(path: Path) -> None:
    replicates = random_trees(PAPER_TREES, 7, digits=4)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for locus in range(PAPER_TREES // 100):
            archive.writestr(f"RAxML_bootstrap.{locus}", "".join(islice(replicates, 100)))


def many_files(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for locus, tree in enumerate(random_trees(50_000, 6, digits=6)):
            archive.writestr(f"{locus}.treefile", tree)


def unclosed_brackets(path: Path) -> None:
    path.write_text("((A,B)[95],C" + ")[" * 400_000)


def gzip_bomb(path: Path) -> None:
    path.write_bytes(gzip.compress(b"(A,B);\n" * 1_500_000) * 1000)


UPLOAD = {"upload": True}
QUICK: list[Case] = [
    ("279,100 trees, 6 taxa, lengths", trees(PAPER_TREES, 6, digits=5), UPLOAD),
    ("the same in NEXUS, as 2,791 loci", written(phylonet_file), UPLOAD),
    ("2,791 bootstrap files zipped, outgroup", bootstrap_archive, UPLOAD | {"outgroup": "G"}),
    (
        "20,000 loci, a gene's id in each tip",
        written(per_gene_tips),
        UPLOAD | {"taxon_map": "auto"},
    ),
    ("150,000 trees, 10 taxa, all distinct", trees(150_000, 10, digits=6), UPLOAD),
    (
        "80,000 trees, 16 taxa; outgroup, collapse",
        trees(80_000, 16, digits=6, supports=True),
        UPLOAD | {"outgroup": "P", "collapse": 30},
    ),
    (
        "1,000 trees, 1,000 taxa; keep 5",
        trees(1000, 1000, digits=6),
        UPLOAD | {"keep": "t1,t2,t3,t4,t5"},
    ),
    ("a support, then brackets that never close", unclosed_brackets, UPLOAD),
    ("10 GB of trees, gzipped", gzip_bomb, UPLOAD),
]
FULL: list[Case] = [
    ("279,100 trees, 10 taxa, all distinct", trees(PAPER_TREES, 10, digits=1), UPLOAD),
    ("2,791,000 trees, 6 taxa, from disk", copies(10 * PAPER_TREES, 6, digits=5), {}),
    ("1,500,000 trees, 10 taxa, from disk", trees(1_500_000, 10, digits=6), {}),
    ("upload at the limits of bytes and trees", copies(1_000_000, 6, digits=4), UPLOAD),
    ("upload at the limit of leaves", trees(375_000, 16, digits=3), UPLOAD),
    ("upload past the limit of leaves", trees(400_000, 16), UPLOAD),
    ("upload past the limit of trees", copies(8_000_000, 3), UPLOAD),
    ("from disk at the limits of bytes and trees", copies(5_000_000, 6, digits=4), {}),
    ("from disk at the limit of leaves", trees(1_250_000, 16), {}),
    ("50,000 files zipped", many_files, UPLOAD),
    ("5,000 leaves a tree", trees(100, 5000, digits=6), UPLOAD),
    ("10 GB of trees, gzipped, from disk", gzip_bomb, {}),
]


def measure(path: str, options: dict[str, Any]) -> None:
    """Read one file in this process, and print the outcome, the CPU time and the peak memory."""
    memory = (2 if options.get("upload") else 4) << 30
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (180, 180))
    start = time.process_time()
    try:
        if options.pop("upload", False):
            inventory = scan_uploads({"upload": Path(path).read_bytes()})
            genes = gene_trees_of(inventory, ReadOptions(**options))
        else:
            genes = read_gene_trees(path, **options)
        outcome = f"{genes.loci:,.0f} loci, {len(genes.topologies):,} topologies"
    except InputError:
        outcome = "refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(json.dumps([outcome, f"{time.process_time() - start:.1f}", f"{peak:.0f}"]))


def rows(cases: list[Case]) -> Iterator[list[str]]:
    for title, write, options in cases:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "genes")
            write(path)
            call = f"from benchmarks.reading import measure; measure({str(path)!r}, {options!r})"
            output = subprocess.check_output([sys.executable, "-c", call])
            yield [title, f"{path.stat().st_size / 1e6:.0f}", *json.loads(output)]


if __name__ == "__main__":
    header = ["Input", "MB", "Result", "CPU s", "Peak MB"]
    print_table(header, rows(QUICK + FULL * ("--full" in sys.argv)))
