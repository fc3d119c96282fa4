"""What the sections are made of."""

from collections.abc import Collection, Iterable, Sequence

from ncmviz.analysis.arrows import Arrow
from ncmviz.analysis.records import Alternative, GeneFlow
from ncmviz.analysis.wording import p_text
from ncmviz.figures.result.figure import support_text
from ncmviz.markup import Content, Markup, joined, tag
from ncmviz.phylo.network import Network


def table(header: Sequence[Content], rows: Iterable[Iterable[Content]], align: str) -> Markup:
    """`align` has an "l" for each column of words, and an "r" for each of numbers."""

    def line(name: str, cells: Iterable[Content], **attributes: str) -> Markup:
        classes = ("ncm-number" if side == "r" else None for side in align)
        pairs = zip(cells, classes, strict=True)
        return tag("tr", (tag(name, cell, class_=kind, **attributes) for cell, kind in pairs))

    head = tag("thead", line("th", header, scope="col"))
    body = tag("tbody", (line("td", cells) for cells in rows))
    return tag("div", tag("table", head, body), class_="ncm-scrolls", tabindex=0)


def lead(*content: Content) -> Markup:
    return tag("p", content, class_="ncm-lead")


def remark(*content: Content) -> Markup:
    return tag("p", content, class_="ncm-remark")


def species(names: Collection[str]) -> Markup:
    """In italics. A line may break after an underscore, as it would at a space."""
    return joined(", ", (tag("i", joined(["_", tag("wbr")], name.split("_"))) for name in names))


def flow_name(flow: GeneFlow | Alternative | Arrow, network: Network) -> Content:
    def name(clade: Collection[str]) -> Content:
        if len(clade) == len(network.species):
            return "all the species"
        return ["(", species(sorted(clade)), ")"] if len(clade) > 1 else species(clade)

    unsampled = "Unsampled relative of " * flow.unsampled_donor
    return [unsampled, name(flow.donor), " → ", name(flow.recipient)]


def support(share: float | None) -> str:
    return "–" if share is None else support_text(share) + "%"


def p_value(value: float) -> str:
    return p_text(value).removeprefix("p = ").removeprefix("p ")


def first_of(shown: int, total: int, file: str) -> str:
    return f" These are the first {shown} of {total:,}; {file}.csv has all." * (total > shown)
