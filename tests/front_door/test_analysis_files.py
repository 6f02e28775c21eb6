"""Analysis files: sharing, overriding, refusals, and where they may write."""

import json

import pytest

from support.checked_files import MODEL, study
from support.systems import posix
from twicefit import InputError
from twicefit.analysis_files import runner
from twicefit.analysis_files.study import run
from twicefit.cli import run as command
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Section, Table

SEVERAL = """format = 2
title = "Two Models"
data = "rows.csv"
level = 0.9
se = "hc1"
weights = "w"
label = { y = "yield (kg)", g = "group", u = "uptake" }
reference = { g = "b" }
[models.line]
formula = "y ~ x"
level = 0.8
weights = false
label = { x = "dose" }
[models.groups]
formula = "y ~ g"
[models.inline]
formula = "u ~ 1"
data = { u = [1, 2, 6, 7], c = ["p", "p", "q", "q"] }
weights = false
cluster = "c"
[summary.printed]
b = 1
se = 0.5
n = 20
[power.plan]
r = 0.3
power = 0.8
"""


def test_one_model_gives_the_bytes_that_the_command_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extra = 'title = "T"\nse = "hc1"\nlabel.y = "yield"\noutputs = ["a.json", "a.html"]\n'
    study(tmp_path, MODEL + extra)
    assert command(["report", "study.toml"]) == 0
    typed = ["rows.csv", "y ~ x", "--title", "T", "--se", "hc1", "--label", "y=yield"]
    assert command(["report", *typed, "-o", "b.json", "-o", "b.html"]) == 0
    for ending in ("json", "html"):
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_shared_options_reach_the_analyses_that_they_concern(tmp_path):
    each = run(study(tmp_path, SEVERAL)).to_dict()["analyses"]
    assert list(each) == ["line", "groups", "inline", "printed", "plan"]
    assert each["line"]["options"] == {
        "formula": "y ~ x",
        "level": 0.8,
        "se": "hc1",
        "label": {"y": "yield (kg)", "x": "dose"},
    }
    assert each["groups"]["options"]["reference"] == {"g": "b"}
    assert each["groups"]["options"]["weights"] == "w"
    assert each["inline"]["options"]["label"] == {"u": "uptake"}
    assert each["inline"]["standard_errors"] == "cr2"
    assert (each["printed"]["level"], each["printed"]["std_error"]) == (0.9, 0.5)


SITES = """format = 2
reference = { site = "b" }
label = { site = "clinic", "site[a]" = "north", "site size" = "beds" }
[data]
y = [1, 3, 2, 6, 4, 9]
site = ["a", "b", "c", "a", "b", "c"]
"site size" = [5, 3, 8, 1, 9, 4]
[models.sites]
formula = "y ~ factor(site)"
[models.other]
"""


@pytest.mark.parametrize(
    ("other", "labelled", "has_reference"),
    [
        ('formula = "y ~ site size"', {"site size"}, False),
        ('formula = "y ~ `site size`"', {"site size"}, False),
        ('formula = "y ~ . - site"', {"site size"}, False),
        ('''formula = "y ~ I(site == 'a') + site size"''', {"site", "site[a]", "site size"}, False),
        ('formula = "y ~ site size"\nthen = "site"', {"site", "site[a]", "site size"}, True),
    ],
)
def test_a_shared_option_goes_by_the_parsed_formula(other, labelled, has_reference, tmp_path):
    each = run(study(tmp_path, SITES + other)).to_dict()["analyses"]
    assert each["sites"]["options"]["reference"] == {"site": "b"}
    assert set(each["sites"]["options"]["label"]) == {"site", "site[a]"}
    assert ("reference" in each["other"]["options"]) == has_reference
    assert set(each["other"]["options"]["label"]) == labelled


def test_a_faulty_model_is_blamed_rather_than_the_option_meant_for_it(tmp_path):
    text = SITES.replace("factor(site)", "site size") + 'formula = "y ~ site +"'
    with pytest.raises(InputError, match=r"analysis 'other'.*ends too soon"):
        run(study(tmp_path, text))


def test_several_analyses_make_one_document(tmp_path):
    result = run(study(tmp_path, SEVERAL))
    blocks = list(walk(result.document.blocks))
    numbers = [block.number for block in blocks if isinstance(block, Table)]
    assert numbers == list(range(1, len(numbers) + 1))
    assert sum(isinstance(b, Section) and b.title == "References" for b in blocks) == 1
    assert result.document.title == "Two Models"
    assert result["plan"].to_dict()["n"] == 84  # As G*Power's correlation test.
    assert result.apa("plan.results") in result.apa()


def test_a_data_file_is_opened_once(tmp_path, monkeypatch):
    opened, real = [], runner.open_table
    monkeypatch.setattr(
        runner, "open_table", lambda d, *a, **k: opened.append(d) or real(d, *a, **k)
    )
    run(study(tmp_path, SEVERAL))
    assert opened.count("rows.csv") == 1


def test_the_command_line_wins_even_with_a_default_value(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study(tmp_path / "in", MODEL + 'level = 0.8\nweights = "w"\noutputs = "own.json"\n')
    (tmp_path / "new.csv").write_text("x,w\n9,1\n")
    typed = ["--level", "0.95", "--predict", "new.csv", "-o", "out.json"]
    assert command(["report", "in/study.toml", *typed]) == 0
    written = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert written["level"] == 0.95
    assert written["options"] == {"formula": "y ~ x", "weights": "w", "predict": ["new.csv"]}
    assert not (tmp_path / "in" / "own.json").exists()


@pytest.mark.parametrize("typed", [["y ~ x"], ["--se", "hc3"]])
def test_what_the_file_cannot_use_is_refused(typed, tmp_path):
    path = study(tmp_path, "format = 2\n[power.plan]\nr = 0.3\nn = 50\n")
    assert command(["report", str(path)]) == 0
    assert command(["report", str(path), *typed]) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODEL + "levl = 0.9", "no key 'levl'. Did you mean 'level'"),
        (MODEL + "[power.p]\nalhpa = 0.1", r"\[power.p\].*Did you mean 'alpha'"),
        (MODEL + "[summary.s]\nmean = [1]", "Did you mean 'means'"),
        (MODEL + 'level = "high"', "'level' must be a finite number"),
        (MODEL + "label = 3", "'label' must be a table"),
        (MODEL + 'label.yy = "yield"', "'yy', which is no column"),
        (MODEL + 'reference.g = "a"', "not a predictor"),
        (MODEL + "show-work = true\nshow_work = true", "given twice"),
        (MODEL + "[power]\nr = 0.3", r"\[power.NAME\]"),
        (MODEL + "[dist.d]\ndf = 3", "distribution is missing"),
        (MODEL + '[models.a]\noutputs = "a.pdf"', "Move 'outputs' above"),
        (MODEL + '[[claims]]\nsource = "p. 1"\npermute = 99', "'permute' is a setting"),
        (MODEL + "[models.a]\n[power.a]", "Two analyses are called 'a'"),
        (MODEL + "title = “curly”", "not valid TOML.*line 4"),
        (MODEL + "x = " + "[" * 5000, "not valid TOML"),
        (MODEL.replace("2", "3"), "format 3.*Upgrade"),
        (MODEL.replace("format = 2", ""), "no format number"),
        (MODEL.replace('"rows.csv"', "3"), "'data' must be"),
        (MODEL.replace("y ~ x", "y ~ __import__('os').getcwd()"), "study.toml"),
        ('format = 2\nformula = "y ~ x"', "has no data"),
        ("format = 2", "nothing to run"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run(study(tmp_path, text))


def test_a_file_saved_by_notepad_is_read(tmp_path):
    path = study(tmp_path)
    path.write_bytes(MODEL.replace("\n", "\r\n").encode("utf-8-sig"))
    assert run(path).to_dict()["fit"]["r_squared"] == pytest.approx(0.98)


@pytest.mark.parametrize(
    "name",
    ["../out.json", "{outside}/out.json", "~/out.json", ".hidden/out.json", "study.toml", "x.py"],
)
def test_outputs_are_plain_reports_inside_the_folder(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    outputs = json.dumps(["fine.json", name.format(outside=tmp_path)])
    path = study(tmp_path / "in", f"{MODEL}outputs = {outputs}")
    (path.parent / ".hidden").mkdir()
    monkeypatch.chdir(path.parent)
    before = sorted(tmp_path.rglob("*"))
    assert command(["report", "study.toml"]) == 2
    assert sorted(tmp_path.rglob("*")) == before


@posix
@pytest.mark.parametrize(
    ("output", "link", "target"),
    [
        ("a.json", "a.json", "kept.txt"),
        ("sub/a.json", "sub", "."),
        ("a.md", "a_figures", "."),
        ("a.json", "a.json", "in/study.toml"),
    ],
)
def test_outputs_follow_no_link(output, link, target, tmp_path):
    path = study(tmp_path / "in", f'{MODEL}outputs = "{output}"')
    (tmp_path / "kept.txt").write_text("kept")
    (path.parent / link).symlink_to(tmp_path / target)
    with pytest.raises(InputError, match="through a link"):
        run(path).report()


def test_an_output_is_never_an_input(tmp_path):
    path = study(tmp_path, MODEL.replace("rows.csv", "rows.md") + 'outputs = "rows.md"')
    (tmp_path / "rows.csv").rename(tmp_path / "rows.md")
    with pytest.raises(InputError, match="one of the input files"):
        run(path).report()


def test_an_override_of_none_leaves_the_file_s_value_and_false_undoes_it(tmp_path):
    own = {"se": "hc1", "title": "T", "label": {"x": "dose"}, "predict": ["x=2"]}
    lines = 'se = "hc1"\ntitle = "T"\nlabel.x = "dose"\npredict = ["x=2"]\n'
    path = study(tmp_path, MODEL + lines)

    def options(**overrides):
        return run(path, **overrides).to_dict()["options"]

    assert options(**dict.fromkeys(own)) == {"formula": "y ~ x", **own}
    assert options(**dict.fromkeys(own, False)) == {"formula": "y ~ x"}
    assert "se" not in options(predict="x=3", se=False)


def test_a_chapter_prints_an_undone_option_in_a_form_that_runs(tmp_path):
    path = study(tmp_path, MODEL + 'weights = "w"\n[models.a]\n[models.b]\nformula = "y ~ g"')
    told = repr(run(path, weights=False).document.blocks)
    assert "weights=False)" in told
    assert "--weights" not in told
