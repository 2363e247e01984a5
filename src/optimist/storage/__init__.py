"""Results on disk. docs/results-format.md describes the format."""
