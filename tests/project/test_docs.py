"""Every example in the manual runs, its quotations are true, and every link leads somewhere.

A fence such as ```toml thesis.toml is saved under that name, a command that should fail ends in
"# Exits with 1", and a block quotation must be among what the page's commands print.
"""

import re
import shlex
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import twicefit
from support.command import ROOT, run
from support.pango import require_pango

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
QUOTATION = re.compile(r"(?:^> .*\n)+", re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [
        (kind, name, text)
        for kind, name, text in FENCE.findall(text_of(page))
        if name or kind in ("python", "toml") or (kind == "sh" and text.startswith("twicefit"))
    ]


def run_line(line):
    program, *words = shlex.split(line, comments=True)
    status = re.search(r"# Exits with (\d)", line)
    done = run(*words)
    expected = int(status[1]) if status else 0
    assert (program, done.status) == ("twicefit", expected), f"{line}\n{done.output}{done.errors}"
    return done.output + done.errors


def bare(text):
    return " ".join(unicodedata.normalize("NFKC", text).replace("*", "").split())


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "reports" / "penguins", tmp_path, dirs_exist_ok=True)
    if page.name == "README.md":
        shutil.copytree(ROOT / "reports", tmp_path / "reports")
    monkeypatch.chdir(tmp_path)
    namespace, printed = {}, ""
    for kind, name, text in examples(page):
        if ".pdf" in text:
            require_pango()
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif kind == "sh":
            printed += "".join(map(run_line, text.replace("\\\n", " ").splitlines()))
        else:
            Path("example.toml").write_text(text, encoding="utf-8")
            twicefit.run("example.toml").to_dict()
    for quotation in QUOTATION.findall(text_of(page)):
        assert bare(re.sub(r"(?m)^> ", "", quotation)) in bare(printed)


def test_the_readme_s_first_command_writes_a_report(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "reports", tmp_path / "reports")
    monkeypatch.chdir(tmp_path)
    run_line(re.search(r"&& \.venv/bin/(twicefit .*)", text_of(ROOT / "README.md"))[1])
    assert "<h2" in text_of(tmp_path / "penguins.html")


def translations():
    """Return the formulas and options that stand for other programs' calls."""
    tables = text_of(ROOT / "docs" / "conventions.md").partition("\n## From ")[2]
    cells = [line.rpartition(" | ")[2] for line in tables.splitlines()]
    spans = {span for cell in cells for span in re.findall(r'`((?:"|--)[^`]+)`', cell)}
    return sorted(span.replace(r"\|", "|") for span in spans)


@pytest.fixture(scope="module")
def stand_in_data(tmp_path_factory):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(120, 8)), columns=[*"yxzwvm", "m1", "m2"])
    frame[["a", "b", "c"]] = (
        np.digitize(
            random.normal(size=(120, 1)) + random.normal(size=(120, 3)), [-1.5, -0.5, 0.5, 1.5]
        )
        + 1
    )
    frame["id"], frame["year"] = np.divmod(np.arange(120), 4)
    frame["g"] = random.choice(["1", "2", "3"], 120)
    frame["h"] = random.choice(["low", "high"], 120)
    frame["event"] = random.integers(2, size=120)
    frame["wt"] = random.uniform(1, 2, 120)
    path = tmp_path_factory.mktemp("translations") / "d.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("typed", translations())
def test_translations_from_other_programs_run(typed, stand_in_data):
    formula = [] if typed.startswith('"') else ["y ~ x + z"]
    done = run("report", stand_in_data, *formula, *shlex.split(typed))
    assert done.status == 0, done.errors


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
