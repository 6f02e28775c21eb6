"""Every example in the manual runs, and every link leads somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import twicefit
from support.command import ROOT, run
from support.pango import require_pango

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    blocks = FENCE.findall(page.read_text(encoding="utf-8"))
    return [(kind, text) for kind, text in blocks if kind != "sh" or text.startswith("twicefit")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "reports" / "penguins", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "reports", tmp_path / "reports")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for kind, text in examples(page):
        if ".pdf" in text:
            require_pango()
        if kind == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif kind == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    done = run(*words[1:])
                    assert (words[0], done.status) == ("twicefit", 0), f"{line}\n{done.errors}"
        else:
            Path("example.toml").write_text(text, encoding="utf-8")
            twicefit.run("example.toml").to_dict()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]
