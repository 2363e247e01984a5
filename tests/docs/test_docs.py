import ast
import re
import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import optimist
from optimist_core.algorithms import ALGORITHMS
from optimist_core.environments import ENVIRONMENTS

ROOT = Path(__file__).parents[2]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
EXAMPLES = {
    page: blocks
    for page, text in PAGES.items()
    if (blocks := re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
}


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / f"{page.stem.replace('-', '_')}_examples.py"
    script.write_text("\n".join(EXAMPLES[page]), encoding="utf-8")
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", PAGES[page])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_name_is_documented():
    manual = "".join(PAGES.values())
    assert [name for name in (*ALGORITHMS, *ENVIRONMENTS) if f"`{name}" not in manual] == []


def test_every_public_name_is_in_the_api_reference():
    listed = re.findall(r"`(\w+)", PAGES[ROOT / "docs" / "api.md"])
    assert [name for name in optimist.__all__ if name not in listed] == []


def test_the_notebook_is_the_first_example_and_shows_its_figure(tmp_path):
    folder = ROOT / "docs" / "examples"
    notebook = nbformat.read(folder / "first_figure.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    script = ast.parse((folder / "1_first_figure.py").read_text(encoding="utf-8"))
    del script.body[0]  # the title
    assert ast.dump(ast.parse("\n".join(cell.source for cell in cells))) == ast.dump(script)

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert any("image/png" in output.get("data", {}) for cell in cells for output in cell.outputs)
