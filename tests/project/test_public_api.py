"""Every public function keeps the manual's promises. They are found from their signatures."""

import inspect
import re
from collections.abc import Mapping

import numpy as np
import pytest

import ncmviz
from ncmviz.tabular import Tabular, rows

TREE = "(((A:1,B:1):1,C:2):1,D:3);"
OTHER_TREE = "((A:1,B:1):2,(C:1,D:1):2);"
NETWORK = "(((A:1,(B:1)#H1:0::0.5):1,(#H1:0,C:1):1):1,D:3);"
GENE_TREES = ["(((A,B),C),D);", "(((A,B),C),D);", "((A,(B,C)),D);"]

PUBLIC = {
    f"{module.__name__}.{name}".removeprefix("ncmviz."): getattr(module, name)
    for module in (ncmviz, ncmviz.moves, ncmviz.figures)
    for name in module.__all__
}
BUILT_BY_USERS = ("HeterotachyDesign", "Workspace")
FUNCTIONS = {
    name: value
    for name, value in PUBLIC.items()
    if name in BUILT_BY_USERS or (callable(value) and not inspect.isclass(value))
}

_tree, _network = ncmviz.read_network(TREE), ncmviz.read_network(NETWORK)
_edge = {name: ncmviz.moves.edge_to(_tree, name) for name in "ABCD"}
_arrow = {"network": NETWORK, "edge": ncmviz.list_reversals(NETWORK)[0].edge}

# What a function is given for a parameter that it requires or that would make it slow.
USUAL = {
    **dict.fromkeys(["network", "truth", "first"], TREE),
    **dict.fromkeys(["other", "second"], OTHER_TREE),
    "genes": " ".join(GENE_TREES),
    "gene_tree": GENE_TREES[0],
    "reticulations": 0,
    "points": 3,
    "sites": 100,
}
SPECIAL = {
    "accuracy": {"loci": 10, "replicates": 2},
    "agreement": {"gene_trees": 2},
    "candidates": {"species": ["A", "B", "C"]},
    "consistency": {"tree": TREE},
    "direction_map": {"against": "tau"},
    "heterotachy_accuracy": {"inner": 0.1, "replicates": 2},
    "heterotachy_figure": {"number": 3, "inner": 0.1, "replicates": 2},
    "infer": {"bootstrap": 2},
    "infinite_sites": {"design": "AC+BD", "inner": 0.1},
    "network_summary": {"source": TREE},
    "paper_network": {"figure": "4a"},
    "random_dated_network": {"species": 4, "seed": 0},
    "read_gene_trees": {"source": USUAL["genes"]},
    "read_network": {"source": TREE},
    "read_networks": {"source": TREE},
    "reticulation_test": {"reticulations": 1, "replicates": 5},
    "scenario": {"name": "I"},
    "search_many": {"counts": [[2, 1]]},
    "simulate": {"loci": 20, "seed": 0},
    "tau_curves": {"reticulations": None, "networks": TREE},
    "list_reversals": {"network": NETWORK},
    "figures.draw_tree": {"tree": GENE_TREES[0]},
    "figures.edge_law_plot": {"lineages": 3},
    "moves.add_reticulation": {"source": _edge["C"], "target": _edge["B"]},
    "moves.add_species": {"name": "E", "target": _edge["A"]},
    "moves.delete_reticulation": _arrow,
    "moves.edge_to": {"species": "A"},
    "moves.move_head": _arrow | {"target": ncmviz.moves.edge_to(_network, "D")},
    "moves.move_tail": {"edge": _edge["A"], "target": _edge["D"]},
    "moves.neighbours": {"max_reticulations": 0},
    "moves.remove_species": {"name": "A"},
    "moves.rename_species": {"old": "A", "new": "E"},
    "moves.reverse": _arrow,
    "moves.set_parameters": {"edge": _edge["A"], "length": 2},
}
# Valid lists of names, for the parameters that take one.
NAMES = {"outgroup": ["C", "D"], "hybrids": ["A", "B"], "keep": ["A", "B", "C"]}
NAMES |= {"species": ["A", "B", "C", "D"]}

TREE_KINDS = ("network", "pins", "genes", "one gene tree")
PLAIN = (str, int, float, bool, type(None))
NOT_TABLES = ("Network", "Thresholds", "HeterotachyDesign", "Workspace")


def parameters(name):
    return inspect.signature(FUNCTIONS[name]).parameters


def kind_of(parameter):
    """What a parameter takes, from its annotation, which may be text."""
    annotation = str(parameter.annotation)
    if "tuple[str, " in annotation:
        return "pins" if "Network" in annotation else None
    if re.search(r"\bNetwork(s?Like)?\b", annotation):
        return "network"
    if re.search(r"\b(GeneTrees|GenesLike|GeneTreeLike)\b", annotation):
        return "genes" if parameter.name in ("genes", "source") else "one gene tree"
    if parameter.name in NAMES and re.search(r"Iterable\[str\]|Names", annotation):
        return "names"
    if annotation in ("float", "int", str(float), str(int)) or parameter.name == "prior_mean":
        return "number"
    return None


def arguments(name):
    known = {key: value for key, value in USUAL.items() if key in parameters(name)}
    return known | SPECIAL.get(name, {})


def is_callable_alone(name):
    """Whether it needs no other function's result."""
    required = (p.name for p in parameters(name).values() if p.default is p.empty)
    return all(key in arguments(name) for key in required)


def call(name, **changed):
    result = FUNCTIONS[name](**(arguments(name) | changed))
    if name == "explore":
        return result.network, result.genes
    return result


def cases(*kinds, where=lambda name, key: True):
    return [
        pytest.param(name, key, id=f"{name}({key})", marks=[pytest.mark.slow] * (name == "explore"))
        for name in FUNCTIONS
        for key, parameter in parameters(name).items()
        if kind_of(parameter) in kinds and where(name, key)
    ]


def content(value):
    """A result as plain values, to compare with another."""
    if isinstance(value, ncmviz.Network):
        return str(value)
    if isinstance(value, ncmviz.GeneTrees):
        return value.topologies, value.weights.tolist()
    if isinstance(value, Tabular):
        return repr(list(rows(value.columns())))
    if isinstance(value, Mapping):
        return {key: content(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [content(item) for item in value]
    if hasattr(value, "__dataclass_fields__"):
        return {key: content(getattr(value, key)) for key in value.__dataclass_fields__}
    return value


def usual_text(name, key):
    kind = kind_of(parameters(name)[key])
    return arguments(name).get(key) or (USUAL["genes"] if kind == "genes" else TREE)


@pytest.mark.parametrize(("name", "key"), cases(*TREE_KINDS))
@pytest.mark.slow
def test_an_object_a_text_and_a_file_give_the_same(name, key, tmp_path):
    kind, text = kind_of(parameters(name)[key]), usual_text(name, key)
    path = tmp_path / "input.nwk"
    path.write_text(text)
    read = ncmviz.read_network if kind in ("network", "pins") else ncmviz.read_gene_trees
    forms = [read(text), text, path, str(path)]
    if kind == "genes":
        forms += [GENE_TREES, [path]]
    if kind == "pins":
        forms = [[("pinned", form)] for form in forms]
    first, *others = (content(call(name, **{key: form})) for form in forms)
    assert others == [first] * len(others)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "key"),
    # A toytree has no reticulation to edit.
    cases(*TREE_KINDS, where=lambda name, key: usual_text(name, key) != NETWORK),
)
def test_toytree_objects_do_too(name, key):
    import toytree

    kind, text = kind_of(parameters(name)[key]), usual_text(name, key)
    forms = [text, toytree.tree(text)] if kind != "genes" else [text, toytree.mtree(GENE_TREES)]
    if kind == "genes":
        forms.append([toytree.tree(tree) for tree in GENE_TREES])
    if kind == "pins":
        forms = [[("pinned", form)] for form in forms]
    first, *others = (content(call(name, **{key: form})) for form in forms)
    assert others == [first] * len(others)


@pytest.mark.parametrize(("name", "key"), cases("names"))
@pytest.mark.slow
def test_names_may_be_a_list_or_one_text(name, key):
    names = NAMES[key]
    forms = names, tuple(names), iter(names), ",".join(names), ", ".join(names)
    first, *others = (content(call(name, **{key: form})) for form in forms)
    assert others == [first] * len(others)


def is_checked(name, key):
    """Of a figure's numbers only the prior's are; the others are sizes on the page."""
    is_size = name.startswith("figures.") and key not in ("tau", "prior_mean")
    return is_callable_alone(name) and not is_size


@pytest.mark.parametrize(("name", "key"), cases(*TREE_KINDS) + cases("number", where=is_checked))
@pytest.mark.slow
def test_a_wrong_type_is_an_input_error(name, key):
    is_number = kind_of(parameters(name)[key]) == "number"
    for value in ["two", None, [[]]] if is_number else [42, [42]]:
        with pytest.raises(ncmviz.InputError):
            call(name, **{key: value})


def results_in(value):
    if isinstance(value, Mapping):
        value = list(value.values())
    if type(value) in (list, tuple):
        return [found for item in value[:2] for found in results_in(item)]
    return [value] if type(value).__module__.startswith("ncmviz.") else []


@pytest.mark.parametrize(
    "name", [n for n in FUNCTIONS if "." not in n and n != "explore" and is_callable_alone(n)]
)
@pytest.mark.slow
def test_a_result_can_be_imported_and_shows_itself(name):
    for result in results_in(call(name)):
        assert getattr(ncmviz, type(result).__name__, None) is type(result)
        assert "\n" not in repr(result) and len(repr(result)) < 400
        if isinstance(result, Tabular):
            assert result._repr_html_().count("<tr>") > 1
            assert all(type(cell) in PLAIN for row in rows(result.columns()) for cell in row)
        else:
            assert type(result).__name__ in NOT_TABLES


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_docstring_explains_each_parameter(name):
    arguments = re.search(r"^Args:\n((?: .*\n?)+)", inspect.getdoc(FUNCTIONS[name]) or "", re.M)
    explained = re.findall(r"^ {4}\**(\w+):", arguments[1] if arguments else "", re.M)
    assert set(explained) - {"progress"} == set(parameters(name)) - {"progress"}


@pytest.mark.parametrize("name", [n for n in FUNCTIONS if "tau" in parameters(n)])
def test_the_priors_mean_goes_wherever_tau_does(name):
    # In these, τ only marks a place on a curve that has its own prior.
    marks = name in ("figures.tau_plot", "figures.ordering_curve_plot")
    assert ("prior_mean" in parameters(name)) != (marks or name == "fit_prior_mean")
