"""What users bring themselves: learners in plain Python, and radii."""
