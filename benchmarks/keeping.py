"""Time what keeping the work costs: after each change, and when the data changes.

Run as `python -m benchmarks.keeping`.
"""

import json
from collections.abc import Iterator

from benchmarks.timing import median_seconds, print_table
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.formats.workspace.file import (
    Workspace,
    parse_workspace,
    settings_to_json,
    workspace_bytes,
)
from ncmviz.formats.workspace.link import LinkTooLongError, share_link
from ncmviz.state.examples import example_data
from ncmviz.state.workspace import shortened


def workspaces() -> Iterator[Workspace]:
    data = example_data("mosquitoes")
    yield Workspace(paper_network("6a"), data.genes, label=data.label, credit=data.credit)
    for loci, individuals in [(1000, 1), (279_100, 1), (20_000, 3)]:
        genes = simulate(scenario("IV"), loci=loci, individuals=individuals, seed=1)
        yield Workspace(scenario("IV"), genes, label=f"Scenario IV, {6 * individuals} individuals")


def row(workspace: Workspace) -> list[object]:
    assert workspace.genes is not None
    text = workspace_bytes(workspace).decode()
    try:
        link = f"{len(share_link(shortened(workspace))):,}"
    except LinkTooLongError:
        link = "too long"
    return [
        workspace.label,
        f"{workspace.genes.loci:,.0f}",
        f"{len(text) / 1e6:.2f}",
        link,
        f"{1000 * median_seconds(lambda: json.dumps(settings_to_json(workspace))):.2f}",
        f"{median_seconds(lambda: workspace_bytes(workspace), repeats=3):.2f}",
        f"{median_seconds(lambda: parse_workspace(text), repeats=3):.2f}",
    ]


if __name__ == "__main__":
    print_table(
        ["Data", "Loci", "File, MB", "Link, characters", "A change, ms", "Save, s", "Open, s"],
        map(row, workspaces()),
    )
