"""Rebuild the Coq theory, and tie its formulas to the reference."""
