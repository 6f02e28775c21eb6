import pandas as pd
import pyreadstat

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.reporting.sections.data_file import file_remarks


def remarks(path):
    return str(file_remarks(bind("y ~ 1", open_table(path))[-1].sample))


def test_a_filter_that_was_not_applied(tmp_path):
    frame = pd.DataFrame({"y": [1.0, 2.0, 4.0], "filter_$": [1.0, 1.0, 0.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    assert remarks(tmp_path / "a.sav") == (
        "The file’s SPSS filter was not applied; to apply it, add --where '`filter_$` == 1'."
    )


def test_rows_that_were_no_cases(tmp_path):
    (tmp_path / "a.csv").write_text("y,x\n1,2\ny,x\n3,4\n5,7\n")
    assert remarks(tmp_path / "a.csv") == "Left out of the file: 1 repeated header row."


def test_a_filter_that_was_applied_as_advised_is_not_called_unapplied(tmp_path):
    frame = pd.DataFrame({"y": [1.0, 2, 4, 9], "filter_$": [1.0, 1, 1, 0]})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav")
    sample = twicefit.fit("y ~ 1", path, where="`filter_$` == 1").analysis.fit.model.sample
    assert sample.n == 3
    assert not file_remarks(sample)
