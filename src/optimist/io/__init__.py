"""Models and traces from files. docs/files.md describes the formats."""
