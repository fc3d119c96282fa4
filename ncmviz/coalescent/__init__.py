"""Gene trees under the network coalescent: scores, histories, simulation and fitting."""
