"""The four commands, from arguments to files."""

import json

import pytest

from twicefit.cli import run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("dist t -1e0 --df 1", {"lower_tail": 0.25}),
        ("summary --b -.5 --se 0.25 --n 30 --null -1", {"statistic": 2}),
        ("summary table.csv --n 11 --outcome y", {"formula": "y ~ x"}),
        ("power --slope -0.15 --sd-x 2 --sd-y 3 --alpha 0.01 --power 0.9", {"n": 1477}),
        ("simulate --slope -1 --sigma 1 --min-x -2 --max-x 2 --n 2 --count 50", {"seed": 2027}),
        ("simulate rows.csv y~x --n 8 --count 20 --delimiter ,", {"count": 20}),
    ],
)
def test_a_command_writes_a_sentence_a_table_and_a_figure(
    arguments, expected, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("Variable,M,SD,1\ny,1,2,\nx,3,4,.5\n")
    (tmp_path / "rows.csv").write_text("x,y\n1,2\n2,1\n3,5\n4,4\n")
    assert run([*arguments.split(), "-o", "out.json", "-o", "out.html"]) == 0
    numbers = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert {key: numbers[key] for key in expected} == pytest.approx(expected)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<table" in page
    assert "<img" in page
    assert "Table 1" in capsys.readouterr().out


def test_a_bad_number_exits_2(capsys):
    assert run(["power", "--r", "nan", "--n", "20"]) == 2
    assert "must be a finite number" in capsys.readouterr().err
