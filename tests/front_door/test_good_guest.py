"""twicefit inside somebody else's program: copied, run in threads, and printed anywhere."""

import copy
import csv
import gc
import io
import os
import pickle
import signal
import sys
import threading
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from threadpoolctl import threadpool_info, threadpool_limits

import twicefit
from support.checked_files import claims
from twicefit.formulas.common.threads import one_blas_thread

FRAME = pd.DataFrame(
    {
        "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
        "m": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "y": [2, 3, 5, 6, 6, 9, 7, 11, 9, 13, 12, 15],
        "g": list("abc") * 4,
    }
)
RESULTS = {
    "model": lambda: twicefit.fit("log(y) ~ poly(x, 2) + g", "frame.csv", predict="x=3,g=a"),
    "mediation": lambda: twicefit.fit("y ~ x", FRAME, mediator="m", focal="x", bootstrap=200),
    "refitted": lambda: twicefit.from_statsmodels(smf.ols("y ~ x", FRAME).fit()),
    "test": lambda: twicefit.fit("y ~ x", FRAME).test("x > 1"),
    "bootstrap": lambda: twicefit.fit("y ~ x", FRAME).bootstrap(200),
    "study": lambda: twicefit.run("study.toml"),
    "check": lambda: twicefit.check("study.toml"),
    "summary": lambda: twicefit.summary(r=0.3, n=20),
    "power": lambda: twicefit.power(r=0.3, power=0.8),
    "simulate": lambda: twicefit.simulate("frame.csv", "y ~ x", n=5, count=100),
    "dist": lambda: twicefit.dist("t", 2, df=9),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("frame.csv", index=False)
    claims(tmp_path, "n = 4")


@pytest.mark.parametrize("name", RESULTS)
def test_a_copy_is_whole_without_the_data_file(name):
    result = RESULTS[name]()
    pickled, copied = pickle.dumps(result), copy.deepcopy(result)
    expected = str(result), result.to_dict()
    for path in Path().glob("*.csv"):
        path.unlink()
    for other in (pickle.loads(pickled), copied):
        assert (str(other), other.to_dict()) == expected


def test_a_copy_answers_further_questions():
    result = twicefit.fit("y ~ x", "rows.csv")
    other = pickle.loads(pickle.dumps(result))
    assert other.predict({"x": 5})["estimate"].tolist() == pytest.approx([0.5 + 1.4 * 5])
    assert other.test("x = 1").p_value == result.test("x = 1").p_value
    assert pickle.loads(pickle.dumps(result.apa())).html() == result.apa().html()


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def process_state():
    return {
        "blas": blas_threads(),
        "csv": csv.field_size_limit(),
        "environment": dict(os.environ),
        "float errors": np.geterr(),
        "garbage": (gc.isenabled(), gc.get_threshold()),
        "matplotlib": dict(dict.items(mpl.rcParams)),
        "random": np.random.get_state()[1].tolist(),
        "recursion": sys.getrecursionlimit(),
        "signal": signal.getsignal(signal.SIGTERM),
        "warnings": list(warnings.filters),
    }


def test_a_report_leaves_the_process_as_it_was():
    FRAME.assign(note="long " * 30_000).to_csv("long.csv", index=False)
    twicefit.fit("y ~ x", "rows.csv").figure("residuals")  # Libraries set things on import.
    with threadpool_limits(2), mpl.rc_context({"font.size": 33}):
        before = process_state()
        twicefit.fit("y ~ x", "long.csv", bootstrap=200).report("a.html")
        assert process_state() == before
    assert csv.field_size_limit() == 131_072  # Python's own limit.


@pytest.mark.parametrize("options", [{}, {"as_is": True, "se": "classical"}])
def test_no_digit_depends_on_the_number_of_blas_threads(options):
    rng, n = np.random.default_rng(1), 30_000  # BLAS shares out only long sums.
    data = {"x": rng.normal(size=n), "g": rng.choice(list("abc"), n), "y": rng.normal(size=n)}

    def numbers(threads):
        with threadpool_limits(threads):
            result = twicefit.fit("y ~ x + g", data, **options)
            return result.augment()[".cooksd"].tolist(), result.to_dict()

    assert numbers(2) == numbers(1)


def test_blas_threads_come_back_when_the_first_call_in_is_the_first_out():
    entered, may_leave = threading.Event(), threading.Event()

    def second_call():
        with one_blas_thread():
            entered.set()
            may_leave.wait(60)

    with threadpool_limits(2):
        before = blas_threads()
        second = threading.Thread(target=second_call)
        with one_blas_thread():
            second.start()
            entered.wait(60)
            assert set(blas_threads()) <= {1}
        may_leave.set()
        second.join()
        assert blas_threads() == before


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_results_print_on_a_console_without_greek(encoding):
    result = twicefit.fit("y ~ x + g", FRAME, label={"x": "Δ dose (μg)"})
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as console:
        print(result, result.apa(), f"{result.apa()}", result.table("coefficients"))
        print(result.test("x > 2"), twicefit.check("study.toml"), flush=True)
    assert b"beta" in console.buffer.getvalue()
    assert "Δ" in result.apa()


def test_statsmodels_errors_may_be_named_in_lower_case():
    theirs = smf.ols("y ~ x", FRAME).fit(cov_type="hc3")
    ours = twicefit.from_statsmodels(theirs)
    assert ours.to_dict()["standard_errors"] == "hc3"
    assert ours.tidy()["std_error"].tolist() == pytest.approx(theirs.HC3_se.tolist())


def test_junit_meets_jenkins_schema(tmp_path):
    # From junit-10.xsd of the xUnit plugin: each element's required and optional attributes.
    schema = {
        "testsuites": ("", "name time tests failures errors"),
        "testsuite": ("name tests failures errors", "skipped time timestamp"),
        "testcase": ("name", "classname time"),
        "failure": ("", "type message"),
        "skipped": ("", "type message"),
    }
    lines = 'n = 4\nfit.rank = 9\nfit.aic = { printed = "1", no_data = "Lost."}'
    twicefit.check(claims(tmp_path, lines)).junit("a.xml")
    elements = list(ElementTree.parse("a.xml").iter())
    assert {element.tag for element in elements} == set(schema)
    for element in elements:
        required, optional = (set(names.split()) for names in schema[element.tag])
        assert required <= set(element.attrib) <= required | optional


def test_latex_loads_its_font_by_file_name():
    # On macOS, xelatex finds only the system's fonts by their family names.
    twicefit.power(r=0.3, power=0.8).report("a.tex")
    assert r"\setmainfont{texgyretermes}[Extension=.otf" in Path("a.tex").read_text("utf-8")
