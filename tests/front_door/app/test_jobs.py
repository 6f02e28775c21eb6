"""A worker's jobs, run in this process."""

import asyncio
import json
import re
import zipfile
from base64 import b64decode
from dataclasses import fields
from io import BytesIO

import docx
import pytest

import twicefit
from support.app_server import analysis_of
from support.command import PENGUINS
from twicefit.app import uploads
from twicefit.app.controls import described_controls
from twicefit.app.mistakes import pieces, remedy
from twicefit.app.work.jobs import events_of
from twicefit.options import Options

MODEL = "body_mass_g ~ flipper_length_mm"


@pytest.fixture
def job(tmp_path):
    def until(event, kind, analysis=None, ending=None, **files):
        """Return the first event of that name, or else the last."""
        for role, source in files.items():
            files[role] = tmp_path / source.name
            files[role].write_bytes(source.read_bytes())
        request = {"kind": kind, "folder": tmp_path, "files": files, "format": ending}
        events = events_of(request | {"analysis": json.loads(json.dumps(analysis))})
        for each in events:
            if each["event"] == event:
                break
        events.close()
        return json.loads(json.dumps(each))

    return until


def words(found):
    return "".join(each if isinstance(each, str) else f"[{each['text']}]" for each in found)


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_columns_are_summarised_as_they_will_be_read(job, tmp_path):
    rows = [
        f"{i},{'ab'[i % 4 == 0] if i else ''},0{1 + i % 9}/02/2024,{i if i != 7 else 'x'}"
        for i in range(32)
    ]
    data = written(tmp_path / "d.csv", "\n".join(["n,g,day,slip", *rows]))
    n, g, day, slip = job("columns", "columns", data=data)["columns"]
    assert (n["kind"], n["range"], n["bars"], n["missing"]) == ("numbers", ["0", "31"], [2] * 16, 0)
    assert (g["kind"], g["levels"], g["bars"], g["missing"]) == ("groups", ["a", "b"], [24, 7], 1)
    assert "'x'" in words(slip["pieces"]) or "“x”" in words(slip["pieces"])

    answer = day["question"]["choices"][0]["options"]
    assert answer == {"dates": "dmy"}
    day = job("columns", "columns", {"shared": answer}, data=data)["columns"][2]
    assert (day["kind"], day["range"]) == ("dates", ["2024-02-01", "2024-02-09"])


def test_the_analysis_file_gives_the_same_numbers_and_opens_again(job, tmp_path):
    shared = {
        "label": {"body_mass_g": 'mass "wet" (g)'},
        "scale": {
            "size": {
                "items": ["bill_length_mm", "-bill_depth_mm"],
                "range": [10, 60],
                "score": "sum",
                "keys": "checked",
            }
        },
        "where": ["year > 2007 # for the pilot"],
        "title": "Two\\Models",
    }
    models = [
        {
            "name": "a",
            "formula": MODEL,
            "options": {"then": ["species"], "se": "hc3", "title": "H1"},
        },
        {"name": "b", "formula": "body_mass_g ~ size", "options": {"se": "classical"}},
    ]
    analysis = {
        "shared": shared,
        "models": models,
        "about": "",
        "same_rows": True,
        "compare": {"stars": True},
    }
    saved = job("file", "report", analysis, "toml", data=PENGUINS)
    (tmp_path / saved["name"]).write_bytes(b64decode(saved["base64"]))
    numbers = json.loads(
        b64decode(job("file", "report", analysis, "json", data=PENGUINS)["base64"])
    )
    study = twicefit.run(tmp_path / "penguins.toml")
    for name in "ab":
        assert numbers["analyses"][name]["coefficients"] == study[name].to_dict()["coefficients"]
        assert numbers["analyses"][name]["data"]["path"] == "penguins.csv"
    assert job("analysis", "open", document=tmp_path / "penguins.toml")["analysis"] == analysis


def test_a_file_of_format_1_opens_with_the_errors_that_it_had(job, tmp_path_factory):
    text = f"format = 1\ndata = 'penguins.csv'\nformula = '{MODEL}'\n[power.next]\nr = 0.3\nn = 50"
    opened = job(
        "analysis", "open", document=written(tmp_path_factory.mktemp("old") / "a.toml", text)
    )
    assert opened["analysis"]["shared"] == {"as_is": True}
    assert opened["analysis"]["models"][0]["options"] == {"se": "classical", "legacy": True}
    assert opened["left_out"] == "the calculation 'next'"


def test_an_analysis_names_no_path(job, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    private = written(elsewhere / "a=1.csv", "flipper_length_mm\n200\n")
    for case in (str(private), f"../../{elsewhere.name}/a=1.csv", "~/a=1.csv", "C:a=1", "new.csv"):
        refusal = job("document", "report", analysis_of(MODEL, predict=[case]), data=PENGUINS)
        assert "opens no file by name" in words(refusal["pieces"])
    for key in ("data", "outputs", "models"):
        for analysis in (
            analysis_of(MODEL, **{key: str(private)}),
            {"shared": {key: str(private)}},
        ):
            refusal = job("document", "report", analysis, data=PENGUINS)
            assert f"There is no option {key!r}" in words(refusal["pieces"])
    refusal = job(
        "file", "report", analysis_of(MODEL), f"html/../../{elsewhere.name}/x.html", data=PENGUINS
    )
    assert "no such format" in words(refusal["pieces"])

    text = f"format = 2\ndata = '{private}'\nformula = 'y ~ x'\noutputs = ['{elsewhere}/x.html']"
    file = written(elsewhere / "sent.toml", text)
    opened = job("analysis", "open", document=file)
    assert opened["data_name"] == private.name
    assert elsewhere.name not in json.dumps(opened)
    assert "cannot be read as a manuscript" in words(
        job("document", "check", document=file)["pieces"]
    )
    assert sorted(elsewhere.iterdir()) == [private, file]


def test_a_table_in_the_analysis_file_becomes_its_data(job, tmp_path):
    text = "format = 2\nformula = 'y ~ x'\ndata = { x = [1, 2.5], y = ['a,b', 'c'] }"
    opened = job("analysis", "open", document=written(tmp_path / "a.toml", text))
    assert opened["table"].splitlines() == ["x,y", '1,"a,b"', "2.5,c"]


def test_markdown_comes_with_its_figures(job):
    file = job("file", "report", analysis_of(MODEL, style="paper"), "md", data=PENGUINS)
    archive = zipfile.ZipFile(BytesIO(b64decode(file["base64"])))
    links = re.findall(r"\]\((\S+\.png)\)", archive.read("penguins-report.md").decode())
    assert sorted(archive.namelist()) == ["penguins-report.md", *links]
    assert links


def test_a_manuscript_is_checked_alone_or_against_the_analysis(job, tmp_path):
    paper = docx.Document()
    paper.add_paragraph("Flipper length predicted body mass, F(1, 340) = 1070.74, p = .40.")
    paper.save(path := tmp_path / "paper.docx")
    for analysis in (None, analysis_of(MODEL, se="classical")):
        file = job("file", "check", analysis, "json", document=path, data=PENGUINS)
        (result,) = json.loads(b64decode(file["base64"]))["manuscripts"][0]["results"]
        assert result["status"] in ("inconsistent", "differs")
        assert result["against_data"] == bool(analysis)
    file = job("file", "check", None, "comments", document=path)
    assert len(list(docx.Document(BytesIO(b64decode(file["base64"]))).comments)) == 1


def test_a_mistake_names_its_model_and_no_file(job):
    models = [{"name": "a", "formula": MODEL}, {"name": "b", "formula": "body_mass_g ~ sexx"}]
    refusal = job("document", "report", {"models": models}, data=PENGUINS)
    assert refusal["model"] == "b"
    assert words(refusal["pieces"]).startswith("'sexx'")
    assert refusal["excerpt"] == "body_mass_g ~ sexx\n              ^^^^"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Add --se hac, not --lags.", "Add [Standard errors: Newey-West], not [Lags]."),
        ("Give --rows 1200 to leave it out.", "Give [Rows to read: 1200] to leave it out."),
        ("Score them with --scale 'NAME=a; answers=LOW|HIGH'.", "Score them with [Scales]."),
        ("It has no sheets. Drop --sheet.", "It has no sheets. Clear [Sheet]."),
        ("Give each a --test of its own.", "Give each its own line under [Hypotheses]."),
        ("Give --focal the predictor.", "Give [Main interest] the predictor."),
        ("So 'se' cannot be 'hc3'.", "So [Standard errors] cannot be Robust (HC3)."),
        ("The file's '--se hc3' isn't a column.", "The file's '--se hc3' isn't a column."),
    ],
)  # fmt: skip
def test_flags_are_put_in_the_pages_terms(message, shown):
    assert words(pieces(message)) == shown


def test_a_remedy_carries_its_options():
    assert remedy("--where '`filter_$` == 1'")["options"] == {"where": ("`filter_$` == 1",)}
    assert remedy("--reference g=b --bootstrap 5000")["options"] == {
        "reference": {"g": "b"},
        "bootstrap": 5000,
    }
    assert remedy("--no-such-flag 1") is None


def test_every_option_has_a_control():
    assert set(described_controls()) == {each.name for each in fields(Options)}


def test_an_upload_of_unstated_size_stops_at_the_limit(monkeypatch):
    async def chunks():
        while True:
            yield b"0" * 100_000

    monkeypatch.setattr(uploads, "MOST_MEGABYTES", 1)
    with uploads.Uploads() as store:
        with pytest.raises(uploads.TooLargeError):
            asyncio.run(store.receive("a.csv", chunks()))
        assert not list(store.folder.iterdir())


def test_the_page_ships_the_penguins():
    assert uploads.PENGUINS_FILE.read_bytes() == PENGUINS.read_bytes()
