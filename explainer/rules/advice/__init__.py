"""Notes on speed. Each has a floor, so that small plans stay quiet."""
