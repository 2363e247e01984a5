"""Look into one run, episode by episode. See docs/inspect.md."""
