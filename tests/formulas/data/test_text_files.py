"""One small table, saved in many ways, read both row by row and in bulk."""

import bz2
import gzip
import hashlib
import io
import lzma
import random
import subprocess
import sys

import pytest

from support.tables import cells, read_cells
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import OpenQuestionsError
from twicefit.formulas.data.readers import content, delimited
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.sources import open_table

BODY = "1.5,1200,Köln\n-2.25,950,None\n,31000,Köln\n"
CLEAN = "y,x,g\n" + BODY
TABLE = {"y": [1.5, -2.25, None], "x": [1200, 950, 31000], "g": ["Köln", "None", "Köln"]}
EUROPEAN = "y;x;g\n1,5;1.200;Köln\n−2,25;950;None\n;31.000;Köln\n"


SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with a note": (CLEAN + "\nSource: us\n").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "double-spaced": CLEAN.replace("\n", "\r\r\n"),
    "no last newline": CLEAN.rstrip(),
    "bars": CLEAN.replace(",", "|"),
    "European": EUROPEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + EUROPEAN,
    "padded": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace(",Köln", ', "Köln"'),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("31000", '"31,000"'),
    "title": "Our study, 2024\n\n" + CLEAN,
    "padded title": "Our study,,\nWave 1,,\n,,\n" + CLEAN,
    "facts above": "Exported,2024-01-05\nBy,lab\n" + CLEAN,
    "comments": "# weights, in kg\n# second line\n" + CLEAN,
    "band above": "Measures,,Place\n" + CLEAN,
    "empty rows": CLEAN.replace("None\n", "None\n\n,,\n") + ",,\n,,\n",
    "row of spaces": CLEAN.replace("None\n", "None\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the body": "y,x,g\n" + BODY.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("None", "None,,"),
    "notes": CLEAN + "\nCollected in May\nSource: us, 2024\n",
    "padded note": CLEAN + "Note. Weights are in kg.,,\n",
    "NUL padding": CLEAN.replace("None", "None\0"),
    "end-of-file mark": CLEAN + "\x1a",
    "European total": EUROPEAN + "Summe;33.150;\n",
    "total": CLEAN + "Total,33150,\n",
    "write.csv": '"","y","x","g"\n"1",1.5,1200,"Köln"\n"2",-2.25,950,"None"\n"3",NA,31000,"Köln"\n',
    "write.table": "y\tx\tg\n1\t1.5\t1200\tKöln\n2\t-2.25\t950\tNone\n3\tNA\t31000\tKöln\n",
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(save, way):
    assert read_cells(save(SAVED[way])) == TABLE


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("score\n1.5\n2.5\n", {"score": [1.5, 2.5]}),
        ("score\n1,5\n2,5\n3\n", {"score": [1.5, 2.5, 3]}),
        ("Title\n\nscore\n1\n2\n", {"score": [1, 2]}),
        ('"","x"\n"1",5\n"2",6\n', {"x": [5, 6]}),
        ('"x"\n"1",5\n"2",6\n', {"x": [5, 6]}),
        ("a,b\nu,v\nw,z\n", {"a": ["u", "w"], "b": ["v", "z"]}),
        ("a,2020\nu,1\nw,2\n", {"a": ["u", "w"], "2020": [1, 2]}),
        ("a,b\nu,NA\nw,2\n", {"a": ["u", "w"], "b": [None, 2]}),
        ("a,,c\n1,2,3\n", {"a": [1], "column 2": [2], "c": [3]}),
        ('"a\nz",b\n1,"u,\nv"\n2,"say ""hi"""\n', {"a z": [1, 2], "b": ["u,\nv", 'say "hi"']}),
        ("y,g\n1,“ÅÄÖ ½”\n".encode("cp1252"), {"y": [1], "g": ["“ÅÄÖ ½”"]}),
        ("y,g\n1,±°µ✅\n", {"y": [1], "g": ["±°µ✅"]}),
        ("g,y\nPart,1\nTotal,2\nTotal,3\n", {"g": ["Part", "Total", "Total"], "y": [1, 2, 3]}),
        ("g,y\nu,1\nv,2\nw,4\nTotal (n = 3),7\n", {"g": ["u", "v", "w"], "y": [1, 2, 4]}),
        ("g,y\nu,1\nSD,2\n", {"g": ["u", "SD"], "y": [1, 2]}),
        ("g,y\nu,1\nv,2\nSum,4\nw,5\n", {"g": ["u", "v", "Sum", "w"], "y": [1, 2, 4, 5]}),
        ("x;y\n.a;1\n,;2\n#WERT!;3\n1,5;4\n", {"x": [None, None, None, 1.5], "y": [1, 2, 3, 4]}),
        ("d\n02JAN1970:12:00:00\n", {"d": [1.5]}),
        ("colour\n#FF0000\n#A50026\n", {"colour": ["#FF0000", "#A50026"]}),
        ("a, kg;b, m\n1,5;2,5\n3,5;4,5\n", {"a, kg": [1.5, 3.5], "b, m": [2.5, 4.5]}),
        ("g,y\nu,NA\n\nv,NA\nw,1\n", {"g": ["u", "v", "w"], "y": [None, None, 1]}),
        ("g\u200b\nu\u200b\nu\n", {"g": ["u", "u"]}),
        ("g,y\nu,1\nv,2\nw,\n", {"g": ["u", "v", "w"], "y": [1, 2, None]}),
    ],
)
def test_awkward_tables(save, text, table):
    assert read_cells(save(text)) == table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",None", ""), "Line 3 of .* has 2 cells, but the header"),
        (CLEAN + "4,5\n", "Line 5 of .* has 2 cells"),
        (CLEAN.replace("None", "None,7"), "Line 3 of .* has 4 cells"),
        ("id,y\n1,1,5\n2,2,5\n", "Line 2 of .* has 3 cells"),
        (CLEAN.replace("None", '"None'), "Line 3 opens a quote"),
        ("y,x,x\n1,2,3\n", "Columns 2 and 3 share the name 'x'"),
        ("y;x\n1;1.200\n2;950\n", r"(?s)'1.200' in row 1 \(line 2\).*--decimal"),
        ("Title\n\ny,x,z\n1,2,3\n\n4,five,6\n7,8,9\n", r"'five' in row 2 \(line 6\)"),
        ("g,y\nu,1\nv,3\nMean,2\n", "--rows 2 to leave it out, or --rows 3"),
        ("g,y\nu,1\nv,3\nMean,2\nSD,1.4\n", "--rows 2 to leave it out, or --rows 4"),
        ("g,y\nu,1\nv,3\nTotal,9\n", "'Total', after row 2, could be data"),
        ("g,y\nu,0\nv,0\nSum,0\n", "'Sum', after row 2, could be data"),
        ("g,y,x\nu,1,2\nv,3,4\nIsle of Man,,\n", "'Isle of Man', after row 2"),
        ("g,y,x\nu,1,2\nv,3,4\nIsle of Man\n", "'Isle of Man', after row 2"),
        ("g,y,x\nu,1,2\nv,3,4\n\nNew York,5\n", "'New York', after row 2"),
        ("g,y,x\nu,1,2\nv,3,4\n#3 lab,5\n", "'#3 lab', after row 2"),
        ("g,y\nu,1\nv,3\nTotal,4\nw,2\nz,5\nTotal,7\n", "Row 3 .* subtotals"),
        ("y,x\n1,2\n4,2\n2,1\n5,1\n3,3\n\n15,9\n", "Row 6 holds the sums.*--rows 5"),
        ("g,y\nAll,15\na,1\nb,4\nc,2\nd,5\ne,3\n", "Row 1 holds the sums"),
        ("y\n1\n4\n2\n5\n3\n1\n2.666666667\n", "Row 7 holds the sums or means"),
        ('g,y\nu,1\n"v,2\nw,3\n"x,4\nz,5\nq,6\n', "quote in line 3 is closed only in line 5"),
        ("id\ty\n1\t5\tlate\n2\t6\t\n", "Line 2 of .* has 3 cells"),
        ('"y" "x"\n"1" 5 2\n"2" 3 4\n', "--delimiter space"),
        ("x\n1.200\n950\n", "--decimal"),
        ("1,2\n3,4\n", "where column names belong"),
        ("y,x\n", "no rows of data"),
        ("", "is empty"),
        (" \n\n", "is empty"),
        (random.Random(1).randbytes(3000), "neither text"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        ('[{"y": 1}]', "JSON"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be unpacked"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_refusals_name_the_cause(save, text, message):
    with pytest.raises(DataError, match=message):
        read_cells(save(text))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.encode("utf-16-le"), {"encoding": "utf-16-le"}),
        (CLEAN.encode("mac-roman"), {"encoding": "mac-roman"}),
        (CLEAN.encode("utf-8-sig") + b"\n\n", {"encoding": "utf-8-sig"}),
        (CLEAN.replace(",", ":"), {"delimiter": ":"}),
        (CLEAN.replace("\n,", "\nNA,").replace(",", "  "), {"delimiter": "space"}),
        ("a,b,c\n1,2,3\n" + CLEAN, {"header": 3}),
        ('y,x,g\n"How\nmuch?",How many?,Where?\nq1,q2,q3\n' + BODY, {"start": 5}),
        (CLEAN + "SD,2,3\n", {"rows": 3}),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_options(save, text, options):
    assert read_cells(save(text), **options) == TABLE


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"encoding": "ascii"},
        {"delimiter": "::"},
        {"header": 0},
        {"header": 99},
        {"start": 1},
        {"decimal": ","},
        {"sheet": "a"},
        {"missing": "98,99"},
    ],
)
def test_bad_options_are_refused(save, options):
    with pytest.raises(DataError):
        read_cells(save(CLEAN), **options)


def test_unused_columns_do_no_harm_and_keep_their_rows(save):
    path = save("y,x,x,age\n1,2,3,9\n,2,3,old\n,,,\n4,5,6,8\n")
    assert read_cells(path, ["y"]) == {"y": [1, None, 4]}
    with pytest.raises(DataError, match=r"no column 'Age'. Did you mean 'age'"):
        read_cells(path, ["Age"])


def test_a_doubtful_last_row_is_data_when_the_rows_are_counted(save):
    assert read_cells(save("g,y\nu,1\nv,3\nTotal,9\n"), rows=3)["y"] == [1, 3, 9]


def test_a_last_row_is_a_total_only_if_every_column_says_so(save):
    text = "dose,y\n1,3\n1,5\n2,4\n4,7\n8,6\n16,9\n"
    assert read_cells(save(text))["dose"] == [1, 1, 2, 4, 8, 16]


def test_a_category_called_total_is_kept_however_far_apart_its_rows_are(save):
    text = "g,y\nTotal,5\n" + "Partial,2\n" * 400 + "Total,7\n"
    assert read_cells(save(text))["y"] == [5, *[2] * 400, 7]


def test_source_describes_the_file(save):
    path = save(("Title\n" + CLEAN.replace(",", ";") + "Total;33150;\n").encode("cp1252"))
    _, source = open_table("data.csv", folder=path.parent).read(["y"])
    assert (source.name, source.path) == ("data.csv", path)
    assert source.checksum == hashlib.sha256(path.read_bytes()).hexdigest()
    assert source.notes == (
        "cp1252 text",
        "semicolon-separated",
        "column names from line 2",
        "the foot of the table, from 'Total' on, left out",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_surprises_late_in_a_large_file_stay_in_bulk(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(content, "BLOCK_BYTES", 2**12)
    monkeypatch.delattr(delimited.DelimitedTable, "_read_by_row")
    generator = random.Random(2)
    values = [generator.gauss(0, 1) for _ in range(8000)]
    rows = "".join(f"{value!r};{at};a\n" for at, value in enumerate(values)).replace(".", ",")
    text = f'Title\n\ny;x;g\n{rows}NA;1.200;"é\nb"\n;;\n0,5;n/a;a\n\nSource: us\n'
    (tmp_path / "large.csv").write_bytes(text.encode(encoding))
    assert read_cells(tmp_path / "large.csv") == {
        "y": [*values, None, 0.5],
        "x": [*range(8000), 1200, None],
        "g": [*["a"] * 8000, "é\nb", "a"],
    }


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    table = open_table("-", ReadSettings())
    for name in ("y", "g"):
        columns, source = table.read([name])
        assert cells(columns[name]) == TABLE[name]
    assert (source.name, source.path) == ("standard input", None)


def test_paths_that_are_no_data_file(tmp_path):
    (tmp_path / "births.csv").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(DataError, match=r"Did you mean 'births.csv'"):
        open_table(tmp_path / "birth.csv")
    with pytest.raises(DataError, match="is a folder"):
        open_table(tmp_path)


def test_a_compression_bomb_is_refused(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(2**20)) * 2000)
    with pytest.raises(DataError, match="200 times its size"):
        open_table(tmp_path / "bomb.gz")


def test_text_files_are_read_without_pandas(tmp_path):
    (tmp_path / "large.csv").write_text("y,d,g\n" + "1.5,2024-03-04,a\nNA,,b\n" * 9000)
    script = (
        "import sys; from twicefit.formulas.data.sources import open_table;"
        "open_table(sys.argv[1]).read(['y', 'd', 'g']); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "large.csv"]).returncode == 0


def test_damaged_files_give_one_answer_by_row_and_in_bulk(tmp_path, monkeypatch):
    generator, path = random.Random(3), tmp_path / "damaged.csv"
    scraps = [*",;\t\n\r\" '\\.-\0", "NA", "\n\n", ",,\n", '""', "1,5", "Total", "é", "\ufeff"]

    def outcome(bulk_bytes):
        monkeypatch.setattr(delimited, "BULK_BYTES", bulk_bytes)
        try:
            return read_cells(path)
        except DataError:
            return "refused"

    for _ in range(150):
        text = generator.choice([CLEAN + BODY, EUROPEAN, SAVED["write.csv"]])
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text) + 1)
            text = text[:at] + generator.choice(scraps) + text[at + generator.randint(0, 2) :]
        path.write_bytes(text.encode())
        assert outcome(0) == outcome(2**20), text


@pytest.mark.parametrize(
    ("text", "is_detected"),
    [('y,who\n1,"O\'Neil, A"\n2,Li\n', False), ("y,who\n1,'Neil, A'\n2,Li\n", True)],
)
def test_the_slow_detector_is_loaded_only_where_there_is_a_choice(
    tmp_path, monkeypatch, text, is_detected
):
    monkeypatch.delitem(sys.modules, "clevercsv", raising=False)
    (tmp_path / "a.csv").write_text(text)
    who = open_table(tmp_path / "a.csv").read(["who"])[0]["who"]
    assert who.levels[1].endswith("Neil, A")
    assert ("clevercsv" in sys.modules) == is_detected


def test_lists_of_ticked_boxes_are_not_taken_for_decimals(save):
    ticks = ["1", "2", "3", "1,2", "1,3", "2,3"]
    path = save("apps;g\n" + "".join(f"{boxes};a\n" for boxes in ticks))
    with pytest.raises(OpenQuestionsError, match="list of answers"):
        read_cells(path)
    assert read_cells(path, read_as="apps=categories")["apps"] == ticks
    assert read_cells(path, read_as="apps=numbers")["apps"] == [1, 2, 3, 1.2, 1.3, 2.3]


def test_plain_numbers_can_be_read_as_categories(save):
    assert read_cells(save(CLEAN), read_as="x=categories")["x"] == ["1200", "950", "31000"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("cell", ["plain", '"two\nlines"'])
def test_quotes_in_the_header_say_nothing_of_the_rows(save, end, cell):
    lines = ['"x","note, long"', *(f"{i},{cell if i == 250 else 'a'}" for i in range(300))]
    assert read_cells(save(end.join(lines) + end))["x"] == list(range(300))
