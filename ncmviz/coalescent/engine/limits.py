"""How much work a score may take, and the refusal of more."""

from ncmviz.errors import InputError
from ncmviz.progress import Progress

STEPS_PER_SLICE = 2_000_000
"""A kernel returns after about so many, so that its caller can report progress."""
MAX_STEPS = 30_000_000_000
"""About a quarter of an hour's work."""

TOO_MUCH_WORK = (
    "Keep fewer species or individuals, or use fewer reticulations above the species with "
    "many individuals."
)


def too_large_a_tree(limit: int) -> InputError:
    return InputError(
        f"One gene tree needs more than {limit:,} steps on this network, which is the limit. "
        f"{TOO_MUCH_WORK}"
    )


class Meter:
    """Reports progress, and refuses a job as soon as it can be seen to exceed `MAX_STEPS`."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self._spent = progress, 0

    def report(self, fraction: float, steps: int) -> None:
        """Take the fraction done, and the steps taken since the last report."""
        self._spent += steps
        # Gene trees differ widely in cost, so the forecast waits for a few slices.
        if self._spent > 10 * STEPS_PER_SLICE and self._spent > MAX_STEPS * fraction > 0:
            raise InputError(
                f"Scoring would take about {self._spent / fraction:.1e} steps, and the limit is "
                f"{MAX_STEPS:.0e}. {TOO_MUCH_WORK}"
            )
        self.progress(fraction)
