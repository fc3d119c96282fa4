"""The tabs and their views. Stored work holds the views' keys, so they never change."""

TABS = {
    "Compare": {
        "compare": "Candidates",
        "tau": "As τ moves",
        "pulls": "Why A beats B",
        "reticulations": "How many reticulations?",
    },
    "Histories": {"histories": "Histories of one gene tree", "gene_trees": "All gene trees"},
    "Direction": {
        "direction": "Can the data tell?",
        "direction_map": "Why NCM reverses",
        "fit": "Fit lengths and γ",
    },
    "Data": {"data": "Load", "simulate": "Simulate"},
    "Labs": {
        "accuracy": "Accuracy",
        "agreement": "Agreement",
        "consistency": "Consistency",
        "ordering": "Another parsimony?",
        "heterotachy": "Heterotachy",
    },
}

VIEWS = {view: tab for tab, views in TABS.items() for view in views}
