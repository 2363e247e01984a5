"""Mutation testing of both twins. docs/mutation.md has the method."""
