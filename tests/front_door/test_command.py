import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import twicefit
from support.command import PENGUINS, run
from twicefit import cli
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Code

MODEL = "body_mass_g ~ flipper_length_mm + sex"


def numbers(tmp_path, *arguments):
    done = run("report", *arguments, "-o", tmp_path / "report.json")
    assert done.status == 0, done.errors
    return json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))


def test_terminal_gets_sentences_table_and_verdicts():
    output = " ".join(run("report", PENGUINS, MODEL).output.split())
    # R: lm(body_mass_g ~ flipper_length_mm + sex, penguins)
    for expected in ("N = 333", "F(2, 330) = 684.80", "46.98", "Linearity:", "Cross-check:"):
        assert expected in output


def test_json_has_the_documented_keys(tmp_path):
    extras = ["--then", "species", "--predict", "flipper_length_mm=200,sex=male,species=Gentoo"]
    report = numbers(tmp_path, PENGUINS, MODEL, *extras, "--permute", 99, "--bootstrap", 200)
    assert (report["format"], report["n"], report["n_dropped"]) == (2, 333, 11)
    assert report["cross_check"]["agreed"]
    assert (
        len(report["cross_check"]["reference"]["coefficients"]) == len(report["coefficients"]) == 5
    )
    for key, fields in {
        "coefficients": "term estimate std_error statistic df p_value conf_low conf_high",
        "terms": "term sum_sq df statistic p_value",
        "steps": "r_squared delta_r_squared statistic p_value",
        "predictions": "estimate conf_low conf_high pred_low pred_high",
        "permutation": "term p_value",
        "bootstrap": "term std_error conf_low conf_high",
    }.items():
        assert set(fields.split()) <= set(report[key][-1]), key


def test_same_input_gives_the_same_bytes(tmp_path):
    for name in ("a", "b"):
        outputs = ["-o", tmp_path / f"{name}.html", "-o", tmp_path / f"{name}.json"]
        assert run("report", PENGUINS, MODEL, "--bootstrap", 200, *outputs).status == 0
    for ending in ("html", "json"):
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_printed_command_reruns_the_analysis(tmp_path, monkeypatch):
    monkeypatch.chdir(PENGUINS.parent)
    options = {
        "label": {"sex": "the bird's sex", "body_mass_g": "mass (g)"},
        "reference": {"sex": "male"},
        "test": ["-flipper_length_mm < 0", "sex = 0"],
        "se": "hc3",
        "ordered": True,
    }
    result = twicefit.fit(MODEL, PENGUINS, **options)
    command = [block.text for block in walk(result.document.blocks) if isinstance(block, Code)][-1]
    again = numbers(tmp_path, *shlex.split(command.replace("\\\n", ""))[2:])
    first = result.to_dict()
    assert (again["options"], again["tests"]) == (first["options"], first["tests"])


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["nowhere.csv", MODEL], "nowhere.csv"),
        ([PENGUINS], "formula"),
        ([PENGUINS, "body_mass_g ~ fliper_length_mm"], "Did you mean 'flipper_length_mm'?"),
        ([PENGUINS, "body_mass_g ~ (sex"], "never closed"),
        ([PENGUINS, "species ~ year"], "species"),
        ([PENGUINS, MODEL, "--level", "95"], "give 0.95"),
        ([PENGUINS, MODEL, "--level", "nan"], "confidence level"),
        ([PENGUINS, MODEL, "--se", "hc9"], "hc3"),
        ([PENGUINS, MODEL, "--se", "hc3", "--cluster", "island"], "Leave out one of the two"),
        ([PENGUINS, MODEL, "--label", "sx=sex"], "Did you mean 'sex'?"),
        ([PENGUINS, MODEL, "--label", "sex[mael]=M"], "Did you mean 'sex[male]'?"),
        ([PENGUINS, MODEL, "--label", "sex"], "COLUMN=VALUE"),
        ([PENGUINS, MODEL, "--predict", "sex=male"], "flipper_length_mm"),
        ([PENGUINS, MODEL, "--predict", "sex=male,flipper_length_mm=1,sex=female"], "twice"),
        ([PENGUINS, MODEL, "--show-work"], "simple regression"),
        ([PENGUINS, MODEL, "--seed=-1"], "from 0 up"),
        ([PENGUINS, MODEL, "--permute", "0"], "permutation"),
        ([PENGUINS, MODEL, "--levle", "0.9"], "--level"),
        ([PENGUINS, MODEL, "-o", "report.doc"], "docx"),
    ],
)
def test_bad_input_exits_2_with_a_remedy(arguments, remedy, tmp_path):
    done = run("report", *arguments, "-o", tmp_path / "report.html")
    assert done.status == 2
    assert remedy in done.errors
    assert not list(tmp_path.iterdir())


def test_file_of_new_rows_is_never_overwritten(tmp_path):
    cases = shutil.copy(PENGUINS, tmp_path / "cases.csv")
    (tmp_path / "link.md").hardlink_to(cases)
    done = run(
        "report", PENGUINS, "body_mass_g ~ year", "--predict", cases, "-o", tmp_path / "link.md"
    )
    assert done.status == 2
    assert cases.read_bytes() == PENGUINS.read_bytes()


def test_help_imports_no_numerical_library():
    script = (
        "import sys; from twicefit import cli\n"
        "for name in cli._COMMANDS: assert cli.run([name, '--help']) == 0\n"
        "assert not {'numpy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Examples:") == 8


def test_terminal_points_out_doubtful_readings(tmp_path):
    rows = [f"{i * i % 7},{i % 4 + 1},{'abB'[i % 3]}\n" for i in range(16)]
    (tmp_path / "data.csv").write_text("y,site,g\n" + "".join(rows))
    output = run("report", tmp_path / "data.csv", "y ~ site + g").output
    assert "write factor(site)" in output
    assert "differ only in case" in output


@pytest.mark.parametrize("name", ["", *cli._COMMANDS])
def test_help_has_no_empty_default_and_no_wrapped_example(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    options, examples = run(*name.split(), "--help").output.split("Examples:\n")
    defaults = re.findall(r"\[default:[\s│]*(.*?)\]", options, re.DOTALL)
    assert all(re.fullmatch(r"[a-z\d.-]+", default) for default in defaults), defaults
    assert all(line.startswith("  twicefit ") for line in examples.splitlines())
