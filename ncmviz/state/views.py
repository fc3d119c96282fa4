"""The tabs and their views. Stored work holds the views' keys, so they never change."""

TABS = {
    "Data": {"data": "Load", "simulate": "Simulate", "gene_trees": "All gene trees"},
    "Coalescent": {"coalescent": "Watch the coalescent", "histories": "Sum of histories"},
    "Compare": {
        "winners": "Winners",
        "compare": "Candidates",
        "tau": "As τ moves",
        "pulls": "Why one wins",
    },
    "Direction": {"direction": "Can the data tell?", "direction_map": "Where the criteria fail"},
    "Result": {"result": "Result"},
    "Labs": {"accuracy": "Accuracy", "agreement": "Agreement", "heterotachy": "Heterotachy"},
}

PAGE_OF = {
    "manual": "winners",
    "prior": "tau",
    "consistency": "direction_map",
    "ordering": "agreement",
    "fit": "result",
}
"""Keys that open a page of another view, and so have no button of their own."""

_RENAMED = {"reticulations": "result"}

VIEWS = {view: tab for tab, views in TABS.items() for view in views}
VIEWS |= {page: VIEWS[view] for page, view in PAGE_OF.items()}
"""The tab of every key."""

FULL_WIDTH = frozenset({"accuracy", "agreement", "heterotachy", "manual"})
"""Views that ignore the user's network, and take the editor's place."""

HIDEABLE = ("editor", "newick", "scores", "tau", "tabs", "headline", "settings", "results")
"""The parts of the screen that a lesson can hide.

The headline and the settings are those of the open view, and the results the heterotachy lab's.
"""


def current_view(stored: str) -> str:
    """The key that a view named in stored work or a lesson has now."""
    return _RENAMED.get(stored, stored)


def title_of_view(view: str) -> str:
    return TABS[VIEWS[view]][PAGE_OF.get(view, view)]
