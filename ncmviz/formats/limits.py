"""How much the readers take."""

from dataclasses import dataclass

from ncmviz.errors import InputError

MAX_FILES = 50_000
MAX_INDIVIDUALS = 5_000


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(
            f"At most {MAX_FILES:,} files can be read at once. Join the trees into one file."
        )


@dataclass(frozen=True)
class Limits:
    megabytes: int
    """Of all files together, after unpacking."""
    trees: int
    leaves: int
    """Summed over the distinct trees, which is what the time and the memory depend on."""

    def check_bytes(self, count: int, name: str) -> None:
        if count > self.megabytes * 1_000_000:
            raise InputError(
                f"{name} passes the limit: the input may take at most {self.megabytes} MB once "
                "unpacked. Use fewer files or trees, or remove the branch lengths."
            )

    def check_trees(self, count: int) -> None:
        if count > self.trees:
            raise InputError(
                f"At most {self.trees:,} trees can be read at once, and there are more. "
                "Use fewer loci, or fewer trees for each."
            )

    def check_leaves(self, count: int) -> None:
        if count > self.leaves:
            raise InputError(
                f"The distinct trees may have at most {self.leaves:,} leaves in all, and these "
                "have more. Prune the trees to fewer taxa or individuals, or use fewer loci."
            )


UPLOADED = Limits(megabytes=100, trees=1_000_000, leaves=6_000_000)
"""What a browser may send: it is read within the memory of a Binder session."""
ON_DISK = Limits(megabytes=500, trees=5_000_000, leaves=20_000_000)
