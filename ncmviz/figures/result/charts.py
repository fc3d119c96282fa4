"""The small charts of a report. They are SVG, so that they print and need no script."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

import numpy as np

from ncmviz.analysis.loci import LocusProbabilities
from ncmviz.analysis.triplet_fit import MISFIT_LEVEL, TripletFit
from ncmviz.arrays import Floats
from ncmviz.figures.result.tree import LABEL_SIZE, small_text, stroke
from ncmviz.figures.svg import Svg, document, path_data, svg_tag, text_width
from ncmviz.figures.theme import FAINT, GRID, HIGHLIGHT, INK, MUTED, RETICULATION
from ncmviz.markup import Content, Markup
from ncmviz.text import amount, number

TRACK_BINS = 300

_BARS = 40


def draw_null(draws: Floats, observed: float, title: str) -> Svg:
    """The histogram of a test's statistic under its null, with the observed value marked."""
    left, right, top, base = 12, 308, 38, 112
    low, high = np.floor(min(draws.min(), observed)), ceil(max(draws.max(), observed) + 0.5)
    counts, edges = np.histogram(draws, _BARS, (low, high))

    def x(value: float) -> float:
        return float(left + (right - left) * (value - low) / (high - low))

    mark = x(observed)
    anchor = "end" if mark > right - 50 else "start" if mark < left + 50 else "middle"
    ticks = range(int(low), high + 1, ceil((high - low) / 8))
    body = [
        small_text(title, left, 12, INK),
        _bars([x(edge) for edge in edges], counts / counts.max() * (base - top - 4), base, FAINT),
        _axis([(left, base), (right, base)]),
        stroke([(mark, top), (mark, base)], RETICULATION),
        small_text(f"Observed: {number(observed)}", mark, top - 5, RETICULATION, anchor=anchor),
        (small_text(amount(float(t)), x(t), base + 13, MUTED, anchor="middle") for t in ticks),
        small_text("Asymmetry z; grey: without that flow", 160, base + 28, MUTED, anchor="middle"),
    ]
    return document(body, width=320, height=base + 34, description=title)


def draw_triplet_fit(fit: TripletFit) -> Svg:
    """The share of loci with each resolution of each triplet, against its fitted chance."""
    left, base, side = 40, 176, 168
    body: list[Content] = [
        _axis([(left, base - side), (left, base), (left + side, base)]),
        _axis([(left, base), (left + side, base - side)]),
        small_text("Fitted frequency", left + side / 2, base + 28, MUTED, anchor="middle"),
        svg_tag(
            "g",
            small_text("Observed", side / 2 - base, 11, MUTED, anchor="middle"),
            transform="rotate(-90)",
        ),
    ]
    for share in (0, 0.5, 1):
        x, y = left + side * share, base - side * share
        body.append(small_text(f"{share:g}", x, base + 13, MUTED, anchor="middle"))
        body.append(small_text(f"{share:g}", left - 5, y + 4, MUTED, anchor="end"))
    for row in reversed([row for row in fit if row.loci]):
        x, y = left + side * row.fitted / row.loci, base - side * row.observed / row.loci
        if row.p_value <= MISFIT_LEVEL:
            body.append(svg_tag("rect", x=x - 3, y=y - 3, width=6, height=6, fill=HIGHLIGHT))
        else:
            body.append(svg_tag("circle", cx=x, cy=y, r=2.4, fill=MUTED, opacity=0.6))
    return document(body, width=218, height=base + 34, description=fit.title.capitalize())


def draw_track(loci: LocusProbabilities, reticulation: int) -> Svg:
    """The loci's chances of one reticulation, in their order, as the means of at most 300 bins."""
    left, right, top, base = 22, 650, 8, 68
    places, spans = _places(loci)
    chances = loci.probabilities[~np.isnan(places), reticulation]
    places = places[~np.isnan(places)]
    counts, edges = np.histogram(places, min(len(places), TRACK_BINS), (0, 1))
    means = np.histogram(places, edges, weights=chances)[0] / counts.clip(1)

    def x(share: float) -> float:
        return float(left + (right - left) * share)

    body: list[Content] = []
    for at, (name, start, end) in enumerate(spans):
        width = x(end) - x(start)
        if at % 2 and width > 2:
            body.append(
                svg_tag("rect", x=x(start), y=top, width=width, height=base - top, fill=GRID)
            )
        fitting = (text for text in name if text_width(text, LABEL_SIZE) < width)
        if label := next(fitting, ""):
            body.append(small_text(label, x((start + end) / 2), base + 14, MUTED, anchor="middle"))
    body += [
        _bars([x(edge) for edge in edges], means * (base - top), base, RETICULATION),
        _axis([(left, top), (left, base), (right, base)]),
        small_text("1", left - 5, top + 4, MUTED, anchor="end"),
        small_text("0", left - 5, base + 4, MUTED, anchor="end"),
    ]
    description = f"Along the genome, each locus's probability of {loci.arrows[reticulation]}"
    return document(body, width=660, height=base + 20, description=description)


def _places(loci: LocusProbabilities) -> tuple[Floats, list[tuple[list[str], float, float]]]:
    """From 0 to 1: each locus's middle (NaN if unknown), and each chromosome's labels and ends."""
    count = len(loci.names)
    if not any(loci.windows):
        return (np.arange(count) + 0.5) / count, [([f"Loci 1 to {count:,}"], 0, 1)]
    places, spans, offset = np.full(count, np.nan), [], 0
    known = [(at, window) for at, window in enumerate(loci.windows) if window]
    for name, members in groupby(known, key=lambda member: member[1].chromosome):
        numbers, windows = zip(*members, strict=True)
        start, end = min(w.start for w in windows), max(w.end for w in windows)
        places[list(numbers)] = [offset + (w.start + w.end) / 2 - start for w in windows]
        length = max(end - start, 1)
        spans.append(([f"{name}: {start:,} to {end:,}", name], offset, offset + length))
        offset += length
    return places / offset, [(names, start / offset, end / offset) for names, start, end in spans]


def _bars(edges: Sequence[float], heights: Floats, base: float, colour: str) -> Markup:
    tops = [(x, base - height) for at, height in enumerate(heights) for x in edges[at : at + 2]]
    return svg_tag("path", d=path_data([(edges[0], base), *tops, (edges[-1], base)]), fill=colour)


def _axis(points: Sequence[tuple[float, float]]) -> Markup:
    return svg_tag("path", d=path_data(points), fill="none", stroke=FAINT)
