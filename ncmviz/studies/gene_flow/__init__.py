"""The test for gene flow, which holds whatever lengths the loci have."""
