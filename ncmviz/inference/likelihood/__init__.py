"""Search by the common-mechanism likelihood, which fits every network that it compares."""
