"""Finding the best network: enumeration, exhaustive ranking and local search."""
