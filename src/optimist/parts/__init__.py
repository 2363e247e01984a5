"""The parts of the built-in learners, for learners of your own. See docs/parts.md."""
