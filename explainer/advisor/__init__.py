"""The advisor: which indexes would make a workload cheaper, and at what price."""
