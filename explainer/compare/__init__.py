"""Shapes of plans, and the difference between two."""
