"""`twicefit.fit` and the result that it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from twicefit.formulas import resampling
from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.common.progress import announce
from twicefit.formulas.findings import find
from twicefit.formulas.inference.descriptives import describe
from twicefit.formulas.inference.hypothesis_tests import run_test
from twicefit.formulas.inference.predictions import predict_cases
from twicefit.formulas.inference.term_tests import term_tests
from twicefit.formulas.inference.worked import work_through
from twicefit.reporting.document.blocks import Block, Document, Paragraph
from twicefit.reporting.sections.hypothesis_tests import test_blocks
from twicefit.reporting.sections.report import compose
from twicefit.reporting.sections.resampling import bootstrap_blocks, permutation_blocks
from twicefit.reporting.sections.results import statistic_strings
from twicefit.validation.analysis import Analysis, CrossCheck
from twicefit.validation.assumptions import assess
from twicefit.validation.crosscheck.checked_fit import CheckedFit

from .answers import Answer
from .frames import augmented, frame_of, prediction_frame
from .options import Options
from .output import Excerpt, Output, jsonable
from .problem import Problem
from .provenance import model_provenance, printed_provenance


def fit(formula: str, data: Any, **options: Any) -> Result:
    """Fit a linear model with both engines and compare them.

    `data` is a pandas or polars frame, a mapping of columns, or a path. The keywords are the
    command's options: `level`, `se`, `cluster`, `weights`, `then`, `label` and so on.

    >>> result = fit("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})
    >>> result.tidy()["estimate"].round(2).tolist()
    [0.5, 1.4]
    """
    return Result(Problem.of(formula, data, configured(Options, options)))


class Result(Output):
    """A cross-checked model. What only a report needs is computed when first asked for."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._options = problem, problem.options
        self._fit = CheckedFit.of(
            problem.models[-1], errors=self._options.errors, level=self._options.level
        )
        # The user's own questions come first, so that a mistake in one shows at once.
        self._fit.settled(self._answer_questions)

    @property
    def formula(self) -> str:
        """The model as understood."""
        return self._fit.model.formula

    def tidy(self) -> pd.DataFrame:
        """Return one row for each estimable coefficient."""
        return frame_of(self._fit.apart().coefficients()).drop(
            columns=["log_p", "null", "alternative"]
        )

    def glance(self) -> pd.DataFrame:
        """Return the model's statistics as one row."""
        return frame_of([self._fit.apart().summary()]).drop(columns="log_p")

    def augment(self) -> pd.DataFrame:
        """Return the analysed rows, indexed by row number, with broom's dotted columns added."""
        return augmented(self._fit)

    def anova(self, type: Literal[1, 2, 3] | None = None) -> pd.DataFrame:
        """Return an F test of each term, and the residuals; `type` picks the sums of squares."""
        kind = self._with(term_tests=type).term_tests
        tests = self._fit.apart().settled(lambda fit: term_tests(fit, kind))
        summary = self._fit.apart().summary()
        residuals = {"term": "Residuals", "sum_sq": summary.ss_error, "df": summary.df_residual}
        return frame_of([*tests, residuals]).drop(columns="log_p", errors="ignore")

    def covariance(self) -> pd.DataFrame:
        """Return the covariance matrix of the coefficients."""
        names = pd.Index([column.name for column in self._fit.estimable])
        return pd.DataFrame(self._fit.apart().covariance(), index=names, columns=names)

    def correlations(self) -> pd.DataFrame:
        """Return Pearson's r for each pair of numeric variables, with its test and interval."""
        return frame_of(describe(self._fit).correlation_numbers())

    def frame(self, key: str) -> pd.DataFrame:
        """Return one of the JSON's lists, such as "contrasts" or "steps", as a DataFrame."""
        lists = {k: v for k, v in self.analysis.numbers().items() if isinstance(v, list | tuple)}
        if key not in lists:
            raise InputError(f"There is no list {key!r}. {nearest(key, lists, kind='lists')}")
        return frame_of(lists[key])

    def statistic(self, key: str = "model") -> Excerpt:
        """Return the bare APA statistics of the model, a term or a coefficient."""
        strings = statistic_strings(self.analysis.findings)
        if key not in strings:
            raise InputError(
                f"There are no statistics for {key!r}. {nearest(key, strings, kind='keys')}"
            )
        return Excerpt((Paragraph(strings[key]),))

    def test(self, hypothesis: str) -> Answer:
        """Test a hypothesis such as "mage > 0", "a = b" or "a = 0, b = 0"."""
        test = self._fit.apart().settled(lambda fit: run_test(fit, hypothesis))
        return self._answer(
            "tests", [test.numbers()], lambda: test_blocks([test], self._fit, self._problem.names)
        )

    def predict(self, new_rows: Any) -> pd.DataFrame:
        """Return the mean response and both intervals for a frame, mapping or file of new cases."""
        batches = self._problem.new_rows(new_rows)
        found = self._fit.apart().settled(lambda fit: predict_cases(fit, batches))
        return prediction_frame(found, new_rows)

    def permute(self, count: int = 9999, *, seed: int | None = None) -> Answer:
        """Run a permutation test of each focal coefficient."""
        found = _permuted(self._fit, self._with(permute=count, seed=seed))
        return self._answer(
            "permutation",
            found.rows,
            lambda: permutation_blocks(found, self._problem.names),
            found.draws,
        )

    def bootstrap(self, count: int = 10_000, *, seed: int | None = None) -> Answer:
        """Resample the cases, or whole clusters, for percentile, SE and BCa intervals."""
        found = _bootstrapped(self._fit, self._with(bootstrap=count, seed=seed))
        return self._answer(
            "bootstrap",
            found.rows,
            lambda: bootstrap_blocks(found, self._problem.names),
            found.draws,
        )

    @cached_property
    def analysis(self) -> Analysis:
        """Every record behind the report."""
        fit, options = self._fit.apart(), self._options
        fit.agreement.compared = 0
        analysis = fit.settled(self._analyse)
        return replace(
            analysis,
            permutation=None if options.permute is None else _permuted(fit, options),
            bootstrap=None if options.bootstrap is None else _bootstrapped(fit, options),
        )

    def _answer_questions(self, fit: CheckedFit) -> dict[str, Any]:
        options, batches = self._options, self._problem.asked_rows
        return {
            "tests": tuple(run_test(fit, hypothesis) for hypothesis in options.test),
            "predictions": predict_cases(fit, batches) if batches else None,
            "worked": work_through(fit) if options.show_work else None,
        }

    def _analyse(self, fit: CheckedFit) -> Analysis:
        options, steps = self._options, [fit.refit(model) for model in self._problem.models]
        announce("Testing the terms")
        findings = find(
            steps, focal=options.focal, test_type=options.term_tests, contrasts=options.contrasts
        )
        announce("Checking the assumptions")
        return Analysis(
            fit=fit,
            summary=fit.summary(),
            coefficients=fit.coefficients(),
            findings=findings,
            descriptives=describe(fit),
            assessment=assess(fit, table=self._problem.table, ordered=options.ordered),
            **self._answer_questions(fit),
            cross_check=CrossCheck(**vars(fit.agreement), published=fit.published),
        )

    def _with(self, **changes: Any) -> Options:
        options = configured(
            Options, vars(self._options) | {k: v for k, v in changes.items() if v is not None}
        )
        options.check()
        return options

    def _answer(self, key: str, rows: Sequence[Any], blocks: Any, draws: Any = None) -> Answer:
        return Answer(key, rows, blocks, formula=self.formula, inputs=self._inputs(), draws=draws)

    def _numbers(self) -> Mapping[str, Any]:
        return self.analysis.numbers()

    def _json(self, folder: Path) -> dict[str, Any]:
        return {**super()._json(folder), **jsonable(model_provenance(self._problem, folder))}

    def _compose(self) -> Document:
        return compose(
            self.analysis,
            self._problem.names,
            printed_provenance(self._problem),
            title=self._options.title,
            preface=self._preface(),
        )

    def _preface(self) -> tuple[Block, ...]:
        """Return what the Summary must say before anything else."""
        return ()

    def _inputs(self) -> tuple[Path, ...]:
        return self._problem.files


def _permuted(fit: CheckedFit, asked: Options) -> resampling.Permutation:
    return resampling.permute(fit.apart(), asked.permute or 0, seed=asked.seed, terms=asked.focal)


def _bootstrapped(fit: CheckedFit, asked: Options) -> resampling.Bootstrap:
    return resampling.bootstrap(
        fit.apart(), asked.bootstrap or 0, seed=asked.seed, terms=asked.focal
    )
