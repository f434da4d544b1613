"""The rules that hold a plan to its invariants, and can fail a check."""
