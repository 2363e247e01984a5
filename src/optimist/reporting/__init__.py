"""Results, and their tables, figures and methods paragraph."""
