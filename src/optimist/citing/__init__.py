"""The words and the references that a paper needs for a results folder."""
