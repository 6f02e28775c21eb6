"""The command and the API among odd names, failing streams and a changing working folder."""

import bz2
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import twicefit
from support.command import run

ROWS = "x,y\n1,2\n2,1\n3,5\n4,4\n5,7\n"
STUDY = 'format = 1\ndata = "rows.csv"\nformula = "y ~ x"\n'
LOOKUP = ["dist", "t", "1", "--df", "3"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)
    Path("other").mkdir()


def process(*arguments, environment=None, **streams):
    return subprocess.run(
        [sys.executable, "-c", "from twicefit.cli import main; main()", *arguments],
        env=os.environ | (environment or {}),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def test_a_name_in_a_message_cannot_steer_the_terminal():
    Path("a.toml").write_text(STUDY.replace("rows", r"a\u001b[2J\u202eb"))
    done = run("report", "a.toml")
    assert done.status == 2
    assert "no file a\ufffd[2J\ufffdb.csv" in done.errors


def test_a_name_may_begin_with_a_tilde(monkeypatch):
    monkeypatch.delenv("USERPROFILE", raising=False)  # Windows would guess a user's folder from it.
    monkeypatch.delenv("HOMEPATH", raising=False)
    assert run(*LOOKUP, "-o", "~draft.json").status == 0
    assert run("check", "~draft.json").status == 0
    assert "no such file" in run("report", "~draft.toml").errors


def test_new_rows_in_the_home_folder_are_recorded_and_protected(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "other"))
    Path("other/new.md").write_text("x\n9\n")
    result = twicefit.fit("y ~ x", "rows.csv", predict="~/new.md")
    assert result.to_dict()["options"]["predict"] == ["{512a}/new.md"]  # The home folder's tag.
    with pytest.raises(twicefit.OutputError, match="one of the input files"):
        result.report("other/new.md")


def test_paths_survive_a_change_of_the_working_folder(tmp_path, monkeypatch):
    Path("new.csv").write_text("x\n9\n")
    Path("a.toml").write_text(STUDY + 'predict = "new.csv"\noutputs = "a.json"')
    study = twicefit.run("a.toml")
    monkeypatch.chdir("other")
    study.report()
    checks = twicefit.check("../a.json")
    assert checks.passed
    monkeypatch.chdir(tmp_path)
    with pytest.raises(twicefit.OutputError, match="one of the input files"):
        checks.report("a.json")


def test_a_snapshot_with_data_that_its_kind_cannot_have_is_not_rerun():
    content = twicefit.dist("t", 1, df=3).to_dict() | {"data": {"path": "rows.csv"}}
    Path("a.json").write_text(json.dumps(content))
    done = run("check", "a.json")
    assert done.status == 1
    assert "does not record how it was made" in done.output


@pytest.mark.parametrize("level", [1, 9])
def test_bzip2_is_known_at_any_level(level):
    Path("packed").write_bytes(bz2.compress(ROWS.encode(), level))
    assert twicefit.fit("y ~ x", "packed").tidy().equals(twicefit.fit("y ~ x", "rows.csv").tidy())


def test_running_out_of_memory_is_a_message(monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("twicefit.problem.select_sample", exhausted)
    done = run("report", "rows.csv", "y ~ x")
    assert done.status == 2
    assert done.errors.startswith("twicefit: Out of memory.")


def test_ctrl_c_while_the_parser_loads_leaves_no_traceback():
    script = (
        "import sys\n"
        "class Impatient:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'cyclopts': raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Impatient())\n"
        "from twicefit.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, *LOOKUP], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "twicefit: Interrupted.\n")


def test_help_prints_on_an_ascii_terminal():
    done = process("power", "--help", environment={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
def test_a_full_disk_under_either_stream_gives_status_2():
    with open("/dev/full", "wb") as full:
        done = process(*LOOKUP, stdout=full)
        assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
        assert done.stderr.startswith(b"twicefit: Cannot print the results")
        assert process("dist", "t", stderr=full).returncode == 2
