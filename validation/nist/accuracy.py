"""Count correct digits on the NIST sets, through the path that any CSV file takes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from statsmodels.regression.linear_model import OLS

from twicefit.formulas.common.progress import announce
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.formulas.model.records import Model
from twicefit.formulas.statsmodels_engine.design import design_matrix
from twicefit.validation.crosscheck.checked_fit import CheckedFit

from .datasets import NAMES, Dataset, load

REFERENCE_TARGET = 14
PUBLISHED_TARGET = 10

_CERTIFIED_DIGITS = 15.0


@dataclass(frozen=True, kw_only=True)
class Score:
    """The correct digits in the worst certified quantity of one set."""

    dataset: str
    formula: str
    n: int
    plain_statsmodels: float
    published: float
    reference: float
    published_from: str

    @property
    def meets_target(self) -> bool:
        return self.reference >= REFERENCE_TARGET and self.published >= PUBLISHED_TARGET


def run_suite() -> tuple[Score, ...]:
    scores = []
    with TemporaryDirectory() as folder:
        for done, name in enumerate(NAMES):
            announce("Fitting the NIST sets", done / len(NAMES))
            scores.append(_score(load(name), Path(folder, f"{name}.csv")))
    return tuple(scores)


def correct_digits(value: float | None, certified: Decimal) -> float:
    """Return the log relative error; where the certified value is 0, the log absolute error.

    >>> correct_digits(2.0002, Decimal(2)), correct_digits(1e-9, Decimal(0))
    (4.0, 9.0)
    """
    if value is None or not Decimal(value).is_finite():
        return 0.0
    error = abs(Decimal(value) - certified) / (abs(certified) or 1)
    return min(_CERTIFIED_DIGITS, max(0.0, round(float(-error.log10()), 6)))


def _score(dataset: Dataset, path: Path) -> Score:
    path.write_text(dataset.csv, encoding="ascii")
    (model,) = bind(dataset.formula, open_table(path))
    fit = CheckedFit.of(model)

    def worst(values: Mapping[str, float | None]) -> float:
        return min(correct_digits(values.get(k), value) for k, value in dataset.certified.items())

    return Score(
        dataset=dataset.name,
        formula=dataset.formula,
        n=model.sample.n,
        plain_statsmodels=worst(_plain(model)),
        published=worst(fit.settled(_checked)),
        reference=worst(_checked(fit.reference_only())),
        published_from=fit.published,
    )


def _checked(fit: CheckedFit) -> dict[str, float | None]:
    summary, rows = fit.summary(), [(row.estimate, row.std_error) for row in fit.coefficients()]
    return _named(rows, summary.sigma, summary.r_squared, summary.f_statistic)


def _plain(model: Model) -> dict[str, float | None]:
    """Fit as a script would: statsmodels' defaults, on the raw design."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fit = OLS(model.outcome.values[:, 0], design_matrix(model)).fit()
        rows = list(zip(fit.params, fit.bse, strict=True))
        return _named(rows, fit.scale**0.5, fit.rsquared, fit.fvalue)


def _named(
    rows: Sequence[tuple[float, float]], sigma: float, r_squared: float, f: float | None
) -> dict[str, float | None]:
    values = {"residual SD": sigma, "R²": r_squared, "F": f}
    for position, (estimate, error) in enumerate(rows):
        values |= {f"estimate {position}": estimate, f"SE {position}": error}
    return values
