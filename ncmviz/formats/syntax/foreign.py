"""Files that are not read, known by how they begin so that a refusal can name the cause."""

import re

_NUMBER = r"(?:<?[-+.\de]++|NA|-?nan)"
_SIGNATURES = {
    r"\s*+(>|CLUSTAL|\d++[ \t]++\d++\s*\n(?:[^\s(]++[ \t]++)?[a-zA-Z?*-]{4}[^\n(]*+$)": (
        "is an alignment, and gene trees are needed. Estimate a tree for each locus first, with "
        "IQ-TREE or RAxML for example"
    ),
    r'\s*+\{\s*+"format":\s*+"ncmviz workspace"': (
        "is a workspace, and not a file of trees. Open it in the app, or give the files that it "
        "was made from"
    ),
    r'[\s\[]*+\{\s*+"[^"\n]*+"\s*+:': "is JSON, which is not read. Give Newick or NEXUS",
    r"##fileformat=VCF": (
        "holds variants, and gene trees are needed. Estimate a tree for each window first"
    ),
    rf"\([^\n]*+\n(?:{_NUMBER} ){{4}}[^\s:]*+:\S*+ [^\s:]*+:": (
        "is TreeMix's graph, whose migration edges are not read. Write it in extended Newick, "
        "such as ((A,(B)#H1),(#H1,C));"
    ),
    r"NAMES\t[^\n]*+\nREGION\t": (
        "is in ARGweaver's SMC format, which is not read. Convert it to Newick trees with named "
        "leaves first"
    ),
    r"[^\n(]*CF12[_.]34": (
        "is a table of quartet concordance factors, from which gene trees cannot be recovered. "
        "Give the gene trees that it was made from"
    ),
    r"(?:[^\s(),;:/\\]*+[/\\][^\s(),;:]*+\s++){2}": (
        "is a list of files, and not of trees. Give the files themselves, or their folder"
    ),
    r"(?s:.*?)^\[\[steps?\]\]": "is a lesson. Open it by itself, under a name that ends in .toml",
}
_PATTERNS = {re.compile(pattern, re.MULTILINE): what for pattern, what in _SIGNATURES.items()}
_NEXUS_MATRIX = re.compile(r"^[ \t]*+matrix\b", re.IGNORECASE | re.MULTILINE)
_BEGINNING = 20_000


def foreign_format(text: str, *, treeless: bool = False) -> str | None:
    """What the text is and what to do instead, as a sentence that lacks its subject.

    A NEXUS file with a matrix counts as an alignment only once it is known to be `treeless`.

    >>> foreign_format(">A\\nACGT")[:15], foreign_format("((A,B),C);")
    ('is an alignment', None)
    """
    beginning = text[:_BEGINNING]
    if treeless and _NEXUS_MATRIX.search(beginning):
        beginning = ">"
    found = (what for pattern, what in _PATTERNS.items() if pattern.match(beginning))
    return next((what if what.endswith(";") else what + "." for what in found), None)
