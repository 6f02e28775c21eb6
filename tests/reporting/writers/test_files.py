import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest

from support import sample_documents as sample
from support.systems import posix
from twicefit.formulas.common.errors import OutputError
from twicefit.reporting import writers


def write(*paths, inputs=(), document=sample.report):
    numbers = lambda folder: {"folder": folder.name, "β": 1}  # noqa: E731
    writing = writers.Writing(replace=True, inputs=tuple(inputs))
    writers.write_reports(paths, writing, document=document, numbers=numbers)


def test_json_is_made_for_its_folder_without_composing_the_document(tmp_path):
    write(tmp_path / "a.JSON", document=pytest.fail)
    content = json.loads((tmp_path / "a.JSON").read_bytes())
    assert content == {"folder": tmp_path.name, "β": 1, "seal": ANY}


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("a.doc", "End its name with"),
        ("a", "End its name with"),
        ("absent/a.html", "there is no folder"),
        ("taken.html", "a folder or a device has that name"),
        ("a" * 300 + ".html", "Cannot write"),
    ],
)
def test_a_bad_place_is_refused_before_any_work(tmp_path, name, fault):
    (tmp_path / "taken.html").mkdir()
    with pytest.raises(OutputError, match=fault):
        writers.prepare([tmp_path / name], writers.Writing())


@posix
@pytest.mark.parametrize("name", ["data.json", "sub/../data.json", "soft.json", "hard.json"])
def test_an_input_is_never_overwritten(tmp_path, name):
    data = tmp_path / "data.json"
    data.write_text("precious")
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft.json").symlink_to(data)
    (tmp_path / "hard.json").hardlink_to(data)
    with pytest.raises(OutputError, match="one of the input files"):
        write(tmp_path / name, inputs=[data])
    assert data.read_text(encoding="utf-8") == "precious"


@posix
def test_permissions_are_ordinary_and_a_private_file_stays_private(tmp_path):
    usual, new, private, link = (tmp_path / f"{n}.md" for n in ("usual", "new", "private", "link"))
    usual.touch()
    private.touch(0o600)
    link.symlink_to(private)
    writers.write_together([writers.Draft(new, b"text"), writers.Draft(link, b"text")])
    assert new.stat().st_mode == usual.stat().st_mode
    assert (private.stat().st_mode & 0o777, private.read_text(encoding="utf-8")[:4]) == (
        0o600,
        "text",
    )


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "Full"), OutputError)],
)
def test_a_failure_while_writing_leaves_everything_as_it_was(tmp_path, monkeypatch, fault, raised):
    old = tmp_path / "a.html"
    old.write_text("old")
    opened, usual_open = [], Path.open

    def failing_at_the_last(path, mode="r", *details, **named):
        if mode == "xb":
            opened.append(path)
        if mode == "xb" and len(opened) == 3:
            raise fault
        return usual_open(path, mode, *details, **named)

    monkeypatch.setattr(Path, "open", failing_at_the_last)
    document = sample.report(sample.figure("f", sample.scatter(5)))
    with pytest.raises(raised):
        write(old, tmp_path / "a.md", document=lambda: document)
    assert (list(tmp_path.iterdir()), old.read_text(encoding="utf-8")) == ([old], "old")


def test_figure_folders_are_distinct_and_spelled_safely(tmp_path):
    document = sample.report(sample.figure("f", sample.scatter(5)))
    write(tmp_path / "a b.tex", tmp_path / "a%b.tex", document=lambda: document)
    folders = [path.parent.name for path in tmp_path.glob("*/figure-1.png")]
    assert len(folders) == 2
    assert not set(" %") & set("".join(folders))


def test_preparing_imports_nothing_heavy(tmp_path):
    script = (
        "import sys, pathlib\n"
        "from twicefit.reporting import writers; from twicefit.reporting.writers import terminal\n"
        "writers.prepare([pathlib.Path('a.pdf')], writers.Writing())\n"
        "print({'numpy', 'matplotlib', 'weasyprint', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("set()\n", "")
