"""`twicefit.compare`: several models side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.findings.withheld import withheld
from twicefit.formulas.inference.effect_sizes import odds_ratios
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.side_by_side import Compared, Display, is_in, side_by_side_table
from twicefit.reporting.style import apa

from .comparison_options import CompareOptions, TableOptions
from .output import JSON_FORMAT, SEVERAL, Excerpt, Output
from .result import Result

KEY = "comparison"


def compare(*results: Any, **options: Any) -> SideBySide:
    """Set models side by side in one table.

    Give results of `fit`, `from_statsmodels` or statsmodels itself, or one list of them, or a
    mapping from column headings to them. The keywords are `names`, `uncertainty` ("se" or "ci"),
    `stars`, `odds_ratios`, `controls`, `title`, `decimals` and `page`.

    >>> from twicefit import fit
    >>> data = {"x": [1, 2, 3, 4, 5], "z": [1, 0, 0, 1, 0], "y": [2, 3, 5, 6, 6]}
    >>> both = compare(fit("y ~ x", data), fit("y ~ x + z", data), names=["Raw", "Adjusted"])
    >>> both.tidy().query("term == 'x'")["estimate"].round(2).tolist()
    [1.1, 1.13]
    """
    if len(results) == 1 and isinstance(results[0], Mapping):
        options = {"names": list(results[0]), **options}
        results = tuple(results[0].values())
    elif len(results) == 1 and isinstance(results[0], list | tuple):
        results = tuple(results[0])
    if not results:
        raise InputError("There are no models to compare. Give some: compare(first, second).")
    return SideBySide(list(map(_as_result, results)), configured(CompareOptions, options))


class SideBySide(Output):
    """One table of several models. `table()` gives it as text, HTML, Markdown or LaTeX."""

    def __init__(self, results: Sequence[Result], options: CompareOptions) -> None:
        options.check()
        self._options = options
        self._display = display_of(options, [each._fit.model for each in results])
        names = options.names or [f"({number})" for number in range(1, len(results) + 1)]
        self._results = dict(zip(names, results, strict=True))

    def tidy(self) -> pd.DataFrame:
        """Return one row for each coefficient of each model."""
        return self._stacked({name: each.tidy() for name, each in self._results.items()})

    def glance(self) -> pd.DataFrame:
        """Return one row for each model."""
        return self._stacked({name: each.glance() for name, each in self._results.items()})

    def table(self, key: str = KEY) -> Excerpt:
        """Return the table."""
        return super().table(key)

    def apa(self, key: str = "results") -> Excerpt:
        """Return the table, which is all that a comparison says."""
        return self.table(KEY if key == "results" else key)

    @staticmethod
    def _stacked(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)

    def _numbers(self) -> Mapping[str, Any]:
        return self.to_dict()

    def _json(self, folder: Path) -> dict[str, Any]:
        each = {name: result._json(folder) for name, result in self._results.items()}
        return {"format": JSON_FORMAT, "title": self._options.title, SEVERAL: each}

    def _compose(self) -> Document:
        columns = [_column(name, result) for name, result in self._results.items()]
        with apa.precision(self._options.decimals):
            table = side_by_side_table(columns, self._display, KEY)
        return replace(assemble("Models Side by Side", [table]), page=self._options.page)

    def _inputs(self) -> tuple[Path, ...]:
        return tuple(path for result in self._results.values() for path in result._inputs())


def display_of(options: TableOptions, models: Sequence[Model]) -> Display:
    """Refuse headings that do not fit the models, and a control that none of them has."""
    if options.names and not len(models) == len(options.names) == len(set(options.names)):
        raise InputError(
            f"'names' must give each of the {len(models)} models a heading of its own, and is "
            f"{list(options.names)}."
        )
    if options.odds_ratios and options.uncertainty == "se":
        raise InputError('Odds ratios go with intervals. Remove uncertainty = "se".')
    if options.odds_ratios and not any(model.family == "binomial" for model in models):
        raise InputError("Only logistic models have odds ratios. Remove 'odds_ratios'.")
    given = options.controls
    controls: Mapping[str, tuple[str, ...]] = {}
    if given:
        controls = given if isinstance(given, Mapping) else {"Controls": given}
    terms = [term for model in models for term in model.terms if term.variables]
    known = {term.name for term in terms}
    known.update(name for term in terms for each in term.variables for name in each.sources)
    for label, members in controls.items():
        for name in members:
            if name not in known:
                remedy = nearest(name, sorted(known), kind="terms")
                raise InputError(f"No model has the control {name!r}. {remedy}")
        if not any(is_in(term, members) for term in terms):
            raise InputError(
                f"The controls {label!r} hold no whole term. Name one, or remove them."
            )
    return Display(
        uncertainty=options.uncertainty or ("ci" if options.odds_ratios else "se"),
        odds_ratios=options.odds_ratios,
        stars=options.stars,
        controls=controls,
        title=options.title,
    )


def _as_result(given: Any) -> Result:
    if isinstance(given, Result):
        return given
    if hasattr(given, "model") and hasattr(given, "params"):
        from .original_fit import from_statsmodels

        return from_statsmodels(given)
    raise InputError(
        f"A {type(given).__name__} cannot be compared. Give results of twicefit.fit, of "
        "twicefit.from_statsmodels or of statsmodels."
    )


def _column(heading: str, result: Result) -> Compared:
    """Ask only for what the table shows, which spares the work of a whole report."""
    fit = result._fit.apart()
    return Compared(
        heading=heading,
        fit=fit,
        coefficients=dict(zip(fit.estimable, fit.coefficients(), strict=True)),
        odds_ratios=odds_ratios(fit),
        summary=fit.summary(),
        withheld=fit.settled(withheld),
        names=result._problem.names,
    )
