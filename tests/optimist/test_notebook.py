import re

import nbformat
import pytest
from nbclient import NotebookClient

CELLS = {
    "start": "import optimist, optimist.audit",
    "model": "optimist.make('riverswim')",
    "large": "optimist.make('garnet:states=1000,branching=50')",
    "labels": "optimist.MDP.from_outcomes([0], [0], [0], [1], [1], state_labels=['<script>'])",
    "solution": "optimist.solve('two-state')",
    "evaluation": "optimist.evaluate('two-state', [0, 0])",
    "report": "from optimist_verification.audit.findings import Finding, Report\n"
    "Report('<mine>', [Finding('suboptimal', 'a < b', reproduce='f(1)')], fits=['ucrl2'])",
    "help": "help(optimist.UCRL2)",
}


@pytest.fixture(scope="module")
def shown():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(notebook, timeout=300).execute()
    cells = zip(CELLS, notebook.cells, strict=True)
    return {
        name: "".join(o.get("text") or o.data["text/html"] for o in cell.outputs)
        for name, cell in cells
    }


def rows(page):
    return [re.findall(r"<t[dh] .*?>(.*?)</t", row) for row in page.split("<tr>")[1:]]


def test_a_model_shows_its_pairs(shown):
    assert "6 states and 2 actions" in shown["model"]
    assert rows(shown["model"])[1:3] == [
        ["0", "0", "0.005", "0 (1)"],
        ["0", "1", "0", "1 (0.6), 0 (0.4)"],
    ]
    assert "first 20 of 4,000 rows" in shown["large"]
    assert len(shown["large"]) < 10_000
    assert rows(shown["labels"])[1][0] == "&lt;script&gt;"


def test_a_solution_shows_each_state(shown):
    assert rows(shown["solution"])[1:] == [["0", "0", "0.5", "0.25"], ["1", "0", "0.5", "-0.25"]]
    assert rows(shown["evaluation"])[1] == ["0", "0.5", "0.25", "0.5"]


def test_a_report_shows_its_verdict_and_findings(shown):
    for part in ("&lt;mine&gt;: faulty", "a &lt; b", "f(1)", "ucrl2"):
        assert part in shown["report"]


def test_help_shows_the_options(shown):
    assert "radii='jaksch', one of 'jaksch', 'tutorial', 'laplace'" in shown["help"]
    assert "Tell the learner the mean rewards" in shown["help"]
    assert "model_dump" not in shown["help"]
    assert shown["help"].count("\n") < 80
