"""Give both twins one input, and require one answer."""
