"""The view in which loci are simulated one by one, and watched."""
