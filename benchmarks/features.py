"""Time every feature, small and large, through the command and through the API.

python benchmarks/features.py [WORD ...]     only the cases whose names hold one of the words

The command's time is the whole process; the API's is the better of two calls in this process.
"""

import os
import sys
import timeit
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet
import pyreadstat
from measuring import FORMULA, TWICEFIT, costs, table, write_csv
from statsmodels.regression.linear_model import OLS

import twicefit
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.formulas.statsmodels_engine.design import design_matrix
from twicefit.validation.reference.design import Design
from twicefit.validation.reference.solution import Solution

REPORTS = Path(__file__).parents[1] / "reports"
SAVERS = {
    "csv": write_csv,
    "parquet": pyarrow.parquet.write_table,
    "xlsx": lambda data, path: data.to_pandas().to_excel(path, index=False),
    "ods": lambda data, path: data.to_pandas().to_excel(path, index=False),
    "sav": lambda data, path: pyreadstat.write_sav(data.to_pandas(), path),
    "dta": lambda data, path: pyreadstat.write_dta(data.to_pandas(), path),
    "xpt": lambda data, path: pyreadstat.write_xport(data.to_pandas(), path),
}


@dataclass
class Report:
    name: str
    large: int = 1_000_000
    formula: str = FORMULA
    options: dict = field(default_factory=dict)
    shape: dict = field(default_factory=dict)
    source: str = "csv"
    output: str = "html"

    def runs(self):
        for rows in (1000, self.large):
            path = Path(f"{rows}-{'-'.join(map(str, self.shape.items()))}.{self.source}")
            if not path.exists():
                SAVERS[self.source](table(rows, **self.shape), path)
            output = f"report.{self.output}"
            words = ["report", path, self.formula, *flags(self.options), "-o", output]
            yield (
                rows,
                words,
                lambda p=path, o=output: twicefit.fit(self.formula, p, **self.options).report(o),
            )


@dataclass
class Calculation:
    name: str
    command: str
    options: dict

    def runs(self):
        function = getattr(twicefit, self.command)
        output = f"{self.command}.html"
        words = [self.command, *flags(self.options), "-o", output]
        yield None, words, lambda: function(**self.options).report(output)


class Check:
    name = "check reports/"

    def runs(self):
        yield None, ["check", REPORTS], lambda: twicefit.check(REPORTS)


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


LINE = {"slope": 0.3, "sigma": 1, "sd_x": 1}
CASES = [
    Report("CSV to HTML"),
    Report("CSV of short decimals", shape={"decimals": 3}),
    Report("CSV of 2,000 columns", 10_000, shape={"numbers": 2000, "decimals": 3}),
    Report("read Parquet", source="parquet"),
    Report("read Excel", 100_000, source="xlsx"),
    Report("read ODS", 10_000, source="ods"),
    *(
        Report(f"read {name}", source=ending)
        for name, ending in [("SPSS", "sav"), ("Stata", "dta"), ("SAS", "xpt")]
    ),
    *(Report(f"write {ending}", output=ending) for ending in ("pdf", "docx", "md", "tex", "json")),
    Report("HC3", options={"se": "hc3"}),
    Report("weights", options={"weights": "w"}),
    Report("up to 10,000 clusters", options={"cluster": "unit"}, shape={"clusters": 10_000}),
    Report("steps", formula="y ~ x1 + x2", options={"then": "x3 + x4 + x5 + x6 + x7 + x8 + g"}),
    Report(
        "contrasts of 12 levels", formula="y ~ x1 + g", options={"focal": "g"}, shape={"levels": 12}
    ),
    Report("interactions and a curve", formula="y ~ x1 * g + x2 * x3 + poly(x4, 3)"),
    Report("300 numeric columns", 100_000, "y ~ . - g - w - unit", shape={"numbers": 299}),
    Report("300 levels", 100_000, "y ~ x1 + g", shape={"levels": 299}),
    Report("2,000 bootstrap resamples, BCa", 100_000, options={"bootstrap": 2000}),
    Report("999 permutations of every term", 100_000, options={"permute": 999}),
    Calculation("simulate 10,000 samples of 100", "simulate", LINE | {"n": 100}),
    Calculation(
        "simulate 100,000 samples of 1,000", "simulate", LINE | {"n": 1000, "count": 100_000}
    ),
    Calculation("power", "power", {"r": 0.1, "power": 0.9}),
    Calculation("summary", "summary", {"b": 1.893, "se": 0.267, "n": 28}),
    Check(),
]


def seconds(call, repeats=2):
    """Return the best time, so that imports and cold caches do not count."""
    return min(timeit.repeat(call, "import gc; gc.enable()", number=1, repeat=repeats))


@one_blas_thread()
def cross_check_costs():
    """Compare the reference engine's solve with a default statsmodels fit of the same design."""
    print(
        "\n| Rows | Columns | Reference engine, s | statsmodels, s | Ratio |\n|--:|--:|--:|--:|--:|"
    )
    for rows, columns in [(1000, 12), (1000, 100), (100_000, 12), (100_000, 100), (1_000_000, 12)]:
        (model,) = bind(
            "y ~ . - w - unit", open_table(table(rows, numbers=columns - 4).to_pandas())
        )
        x, y = design_matrix(model), model.outcome.values[:, 0]
        ours = seconds(lambda model=model: Solution.of(Design(model)), 5)
        theirs = seconds(lambda x=x, y=y: OLS(y, x).fit().bse, 5)
        print(f"| {rows:,} | {columns} | {ours:.4f} | {theirs:.4f} | {ours / theirs:.1f} |")


def main(words):
    def is_chosen(name):
        return not words or any(word in name for word in words)

    print("| Feature | Rows | Command, s | MB | API, s |\n|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in (case for case in CASES if is_chosen(case.name)):
            for rows, arguments, call in case.runs():
                cost = costs({"command": [TWICEFIT, *arguments]}, repeats=1)["command"]
                size = f"{rows:,}" if rows else ""
                times = f"{cost.seconds:.1f} | {cost.megabytes:,.0f} | {seconds(call):.2f}"
                print(f"| {case.name} | {size} | {times} |", flush=True)
        os.chdir(REPORTS)
    if is_chosen("cross-check"):
        cross_check_costs()


if __name__ == "__main__":
    main(sys.argv[1:])
