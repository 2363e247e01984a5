"""The manual's site: `sphinx-build -W docs docs/_build`.

Add `-D plot_gallery=0` to build it without running the examples.
"""

from importlib.metadata import version as installed_version

project = "optimist"
release = installed_version("optimist")

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.viewcode",
    "sphinx-mathjax-offline",
    "sphinx_copybutton",
    "sphinxcontrib.bibtex",
]
exclude_patterns = ["_build", "examples", "gallery/*.ipynb"]

myst_enable_extensions = ["deflist", "dollarmath"]
myst_heading_anchors = 4

bibtex_bibfiles = ["../src/optimist/citing/references.bib"]
bibtex_default_style = "plain"
bibtex_reference_style = "author_year"

html_theme = "furo"
html_title = f"optimist {release}"
html_show_copyright = False
