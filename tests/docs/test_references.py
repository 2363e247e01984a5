"""Every source path, module to run and dotted name that the docs mention exists."""

import pkgutil
import re
from pathlib import Path

import pytest

import optimist

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TOP_FOLDERS = ("src", "reference", "fast", "verification", "tests", "docs", ".ci")
SOURCES = [
    f"/{path.relative_to(ROOT).as_posix()}{'/' * path.is_dir()}"
    for folder in TOP_FOLDERS
    for path in (ROOT / folder, *(ROOT / folder).rglob("*"))
    if path.is_file() or any(one.suffix != ".pyc" for one in path.rglob("*.*"))
]
NOT_OURS = {"docs/_build", "docs/_build/index.html", "mine.py", "FILE.py", "UCRL3.py"}
AUDITED = {
    "field-study.md": {
        *("UCRL.py", "UCRL2_L.py", "ucrl2.py", "non_numba_code/UCRL2_L.py"),
        *("infinite_horizon/ucrl2.py", "UCRL/Ucrl.py", "UCB.py", "klUCB.py"),
    }
}
"""The files of other repositories that a page names."""


def code_in(text):
    return "\n".join(code for _, code in re.findall(r"(`+)(.+?)\1", text, re.DOTALL))


def missing_paths(text):
    """A path may leave out its first folders, as `sets/l1.py` does."""
    code = code_in(text).replace("../", "")
    files = re.findall(r"(?<![\w/<>*'.-])[\w/.-]+\.py\b", code)
    rooted = re.findall(rf"(?<![\w/'.-])(?:{'|'.join(TOP_FOLDERS)})/[\w/.-]*", code)
    folders = re.findall(r"^[\w/]+/$", code, re.MULTILINE)
    return [
        path
        for path in sorted({*files, *rooted, *folders} - NOT_OURS)
        if not any(source.endswith((f"/{path}", f"/{path}/")) for source in SOURCES)
    ]


def missing_modules(text):
    modules = re.findall(r"python -m (\w+\.[\w.]+)", text)
    return [
        module
        for module in modules
        for path in [module.replace(".", "/")]
        if not {f"/{path}.py", f"/{path}/__main__.py"} & {*SOURCES}
    ]


def missing_names(text):
    """Those that start with one of our packages, or with a public class or module."""
    public = [name for name in optimist.__all__ if name[0].isupper()] + ["audit", "bounds"]
    code = code_in(text)
    names = re.findall(r"(?<![\w/.])optimist(?:_[a-z]+)?(?:\.\w+)+", code)
    short = re.findall(rf"(?<![\w/.])(?:{'|'.join(public)})\.(?!md\b|py\b)\w+", code)
    return [name for name in {*names, *(f"optimist.{one}" for one in short)} if not exists(name)]


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_mentions_exists(page):
    text = page.read_text(encoding="utf-8")
    paths = [path for path in missing_paths(text) if path not in AUDITED.get(page.name, ())]
    assert paths + missing_modules(text) + missing_names(text) == []


def test_stale_references_are_found():
    paths = "`sets/l1.py`, `sets/l2.py`, `known/`, `pytest tests/docs` and `pytest tests/gone`"
    assert missing_paths(paths) == ["known/", "sets/l2.py", "tests/gone"]
    assert missing_modules("python -m tests.gone, python -m fast.benchmarks") == ["tests.gone"]
    assert missing_names("`optimist.run`, `optimist_fast.gone`") == ["optimist_fast.gone"]
    assert missing_names("`MDP.from_outcomes`, `MDP.gone()`") == ["optimist.MDP.gone"]
