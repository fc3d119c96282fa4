"""What the heterotachy lab's settings describe, for the lab and for a lesson's words about it."""

from ncmviz.errors import InputError
from ncmviz.formats.typed_numbers import typed_number
from ncmviz.heterotachy.design import PARTITIONS, HeterotachyDesign
from ncmviz.state.scene import Scene


def chosen_partitions(scene: Scene) -> list[str]:
    return [pair for pair in PARTITIONS if pair in scene.option("heterotachy.partitions")]


def site_design(scene: Scene) -> HeterotachyDesign:
    """Raises `InputError` until what was typed is corrected."""
    partitions = chosen_partitions(scene)
    if not partitions:
        raise InputError("There must be at least one partition. Click a tree to choose it.")
    return HeterotachyDesign(
        partitions,
        long=scene.option("heterotachy.long"),
        short=scene.option("heterotachy.short"),
        proportions=[
            typed_number(scene.option(f"heterotachy.{pair}"), f"The share of {pair}")
            for pair in partitions
        ],
        model=scene.option("heterotachy.model"),
    )
