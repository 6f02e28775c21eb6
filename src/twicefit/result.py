"""`twicefit.fit` and the result that it returns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

from twicefit.formulas import resampling
from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import LeastSquaresSummary
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.descriptives import describe
from twicefit.formulas.inference.direct import DirectAnswer, Grid, OneOrMore
from twicefit.formulas.inference.effect_sizes import coefficient_numbers, odds_ratios
from twicefit.formulas.inference.example_case import first_case
from twicefit.formulas.inference.hypothesis_tests import run_test
from twicefit.formulas.inference.predictions import predict_cases
from twicefit.formulas.inference.term_tests import term_tests
from twicefit.formulas.statsmodels_engine.export import exported
from twicefit.reporting.document.blocks import Block, Document, Paragraph
from twicefit.reporting.drawing import workers
from twicefit.reporting.sections.assumptions.figures import diagnostic_figures
from twicefit.reporting.sections.course import course_answer
from twicefit.reporting.sections.hypothesis_tests import test_blocks
from twicefit.reporting.sections.report import compose
from twicefit.reporting.sections.resampling import bootstrap_blocks, permutation_blocks
from twicefit.reporting.sections.results import statistic_strings
from twicefit.reporting.sections.results.direct import direct_blocks
from twicefit.reporting.sections.styles import Shape, Subject
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis, analyse, linear_only
from twicefit.validation.analysis_options import AnalysisOptions
from twicefit.validation.assumptions.patterns import Patterns

from .answers import Answer
from .frames import analysed_cases, augmented, frame_of, prediction_frame
from .options import Options
from .output import Excerpt, Output, jsonable
from .problem import Problem
from .provenance import model_provenance, printed_provenance


def fit(formula: str, data: Any, **options: Any) -> Result:
    """Fit a linear or logistic model with both engines and compare them.

    `data` is a pandas or polars frame, a mapping of columns, or a path. The keywords are the
    command's options: `level`, `se`, `cluster`, `weights`, `then`, `label` and so on.

    >>> result = fit("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})
    >>> result.tidy()["estimate"].round(2).tolist()
    [0.5, 1.4]
    """
    return Result(Problem.of(formula, data, configured(Options, options)))


class Result(Output):
    """A cross-checked model. What only a report needs is computed when first asked for."""

    def __init__(self, problem: Problem, *, draws_ahead: bool = False) -> None:
        """With `draws_ahead`, the command's workers draw the diagnostics during the analysis."""
        self._problem, self._options = problem, problem.options
        preview = self._draw_ahead if draws_ahead else None
        self._staged = analyse(problem.models, _analysis_options(problem), preview)
        self._fit = self._staged.fit

    @property
    def formula(self) -> str:
        """The model as understood."""
        return self._fit.model.formula

    @property
    def statsmodels(self) -> Any:
        """A statsmodels results object for the analysed rows, in their own units and names."""
        return exported(self._fit.apart(), analysed_cases(self._fit.model.sample))

    def tidy(self) -> pd.DataFrame:
        """Return one row for each estimable coefficient."""
        fit = self._fit.apart()
        rows = coefficient_numbers(fit.coefficients(), odds_ratios(fit))
        return frame_of(rows).drop(columns=["log_p", "null", "alternative"])

    def glance(self) -> pd.DataFrame:
        """Return the model's statistics as one row."""
        return frame_of([self._fit.apart().summary()]).drop(columns="log_p")

    def augment(self) -> pd.DataFrame:
        """Return the analysed rows, indexed by row number, with broom's dotted columns added."""
        with one_blas_thread():  # The report shares these measures, whichever asks first.
            return augmented(self._fit)

    def anova(self, type: Literal[1, 2, 3] | None = None) -> pd.DataFrame:
        """Return a test of each term, and a linear model's residuals; `type` is 1, 2 or 3."""
        kind = self._with(term_tests=type).term_tests
        tests = self._fit.apart().settled(lambda fit: term_tests(fit, kind))
        summary = self._fit.apart().summary()
        if not isinstance(summary, LeastSquaresSummary):
            return frame_of(tests).drop(columns="log_p", errors="ignore")
        residuals = {"term": "Residuals", "sum_sq": summary.ss_error, "df": summary.df_residual}
        table = frame_of([*tests, residuals]).drop(columns="log_p", errors="ignore")
        table.insert(1, "sum_sq", table.pop("sum_sq"))
        return table

    def covariance(self) -> pd.DataFrame:
        """Return the covariance matrix of the coefficients."""
        names = pd.Index([column.name for column in self._fit.estimable])
        return pd.DataFrame(self._fit.apart().covariance(), index=names, columns=names)

    def correlations(self) -> pd.DataFrame:
        """Return Pearson's r for each pair of numeric variables, with its test and interval."""
        return frame_of(describe(self._fit, beside=self._beside).correlation_numbers())

    def mediation(self) -> pd.DataFrame:
        """Return one row for each total, direct and indirect effect, with its interval."""
        if not (found := self._staged.mediation()):
            raise InputError('The model has no mediator. Give one to fit: mediator="COLUMN".')
        return frame_of(list(found.rows.values()))

    def frame(self, key: str) -> pd.DataFrame:
        """Return one of the JSON's lists, such as "contrasts" or "steps", as a DataFrame."""
        lists = {k: v for k, v in self.analysis.numbers().items() if isinstance(v, list | tuple)}
        if key not in lists:
            raise InputError(f"There is no list {key!r}. {nearest(key, lists, kind='lists')}")
        return frame_of(lists[key])

    def statistic(self, key: str = "model") -> Excerpt:
        """Return the bare APA statistics of the model, a term or a coefficient."""
        with apa.precision(self._options.decimals):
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

    def means(
        self, of: OneOrMore = (), *, by: OneOrMore = (), at: Mapping[str, Any] | None = None
    ) -> Answer:
        """Return the model's mean for each level `of` predictors, as R's emmeans does.

        `at` gives predictors their values. Other numbers stand at their means, and the levels of
        other factors are weighted equally.
        """
        return self._asked(lambda grid: grid.means(of, by), at)

    def contrasts(
        self,
        of: str,
        *,
        by: OneOrMore = (),
        at: Mapping[str, Any] | None = None,
        adjust: Literal["tukey", "holm", "none"] | None = None,
    ) -> Answer:
        """Return each level's mean less each earlier one's, within each level of `by`."""
        method = adjust or self._options.contrasts
        return self._asked(lambda grid: grid.contrasts(of, by, method), at)

    def slopes(self, of: str, *, by: OneOrMore = (), at: Mapping[str, Any] | None = None) -> Answer:
        """Return a predictor's slope for each level of `by`, and at each value in `at`."""
        return self._asked(lambda grid: grid.slopes(of, by), at)

    def predict(self, new_rows: Any) -> pd.DataFrame:
        """Return the mean response and both intervals for a frame, mapping or file of new cases."""
        batches = self._problem.new_rows(new_rows)
        found = self._fit.apart().settled(
            lambda fit: predict_cases(fit, batches, legacy=self._options.legacy)
        )
        return prediction_frame(found, new_rows)

    def permute(self, count: int = 9999, *, seed: int | None = None) -> Answer:
        """Run a permutation test of each focal coefficient."""
        asked = self._with(permute=count, seed=seed)
        found = resampling.permute(
            linear_only(self._fit.apart()), asked.permute or 0, seed=asked.seed, terms=asked.focal
        )
        return self._answer(
            "permutation",
            found.rows,
            lambda: permutation_blocks(found, self._problem.names),
            found.draws,
        )

    def bootstrap(self, count: int = 10_000, *, seed: int | None = None) -> Answer:
        """Resample the cases, or whole clusters, for percentile, SE and BCa intervals."""
        asked = self._with(bootstrap=count, seed=seed)
        found = resampling.bootstrap(
            linear_only(self._fit.apart()), asked.bootstrap or 0, seed=asked.seed, terms=asked.focal
        )
        return self._answer(
            "bootstrap",
            found.rows,
            lambda: bootstrap_blocks(found, self._problem.names),
            found.draws,
        )

    @property
    def analysis(self) -> Analysis:
        """Every record behind the report."""
        return self._staged.complete

    @property
    def _beside(self) -> Sequence[Inference]:
        """A mediation's fits that have other standard errors than this one."""
        found = self.analysis.decomposition if self._options.mediator else None
        return found.other_errors if found else ()

    def _with(self, **changes: Any) -> Options:
        options = configured(
            Options, vars(self._options) | {k: v for k, v in changes.items() if v is not None}
        )
        options.check()
        return options

    def _answer(self, key: str, rows: Sequence[Any], blocks: Any, draws: Any = None) -> Answer:
        return Answer(
            key,
            rows,
            blocks,
            formula=self.formula,
            inputs=self._inputs(),
            draws=draws,
            decimals=self._options.decimals,
        )

    def _asked(self, ask: Callable[[Grid], DirectAnswer], at: Mapping[str, Any] | None) -> Answer:
        conventions = _analysis_options(self._problem).conventions
        found = self._fit.apart().settled(lambda fit: ask(Grid(fit, conventions, at)))
        names = self._problem.names
        return self._answer(
            found.kind, found.rows(), lambda: direct_blocks(found, self.analysis.findings, names)
        )

    def _numbers(self) -> Mapping[str, Any]:
        numbers = self.analysis.numbers()
        if self._options.style == "course":
            numbers["example_case"] = first_case(linear_only(self.analysis.fit))
        return numbers

    def _json(self, folder: Path) -> dict[str, Any]:
        return {**super()._json(folder), **jsonable(model_provenance(self._problem, folder))}

    def _compose(self) -> Document:
        with apa.precision(self._options.decimals):
            if self._options.style == "course":
                return course_answer(
                    self._subject(), self._shape(), first_case(linear_only(self.analysis.fit))
                )
            return compose(self._subject(), self._shape())

    def _with_appendix(self) -> Document:
        if self._options.style != "paper":
            return self.document
        with apa.precision(self._options.decimals):
            return compose(self._subject(), Shape())

    def _draw_ahead(self, patterns: Patterns) -> None:
        figures = diagnostic_figures(patterns, self._problem.models[-1], self._problem.names)
        # Memory peaks while they draw. The command's pool is malloc, so this covers NumPy's too.
        pa.default_memory_pool().release_unused()
        workers.draw_ahead([figure.plot for figure in figures])

    def _subject(self) -> Subject:
        return Subject(
            analysis=self.analysis,
            names=self._problem.names,
            provenance=printed_provenance(self._problem),
            preface=self._preface(),
        )

    def _shape(self) -> Shape:
        options = self._options
        return Shape(style=options.style, page=options.page, title=options.title)

    def _preface(self) -> tuple[Block, ...]:
        """Return what the Summary must say before anything else."""
        return ()

    def _inputs(self) -> tuple[Path, ...]:
        return self._problem.files

    def _columns_used(self) -> Collection[str]:
        return self._problem.columns_used


def _analysis_options(problem: Problem) -> AnalysisOptions:
    options = problem.options
    return AnalysisOptions(
        level=options.level,
        errors=options.se,
        lags=options.lags,
        as_is=options.as_is,
        legacy=options.legacy,
        term_tests=options.term_tests,
        contrasts=options.contrasts,
        probes=options.probes,
        units=tuple((c, unit) for c in problem.columns_used if (unit := problem.names.unit(c))),
        focal=options.focal,
        ordered=options.ordered,
        table=problem.table,
        hypotheses=options.test,
        new_rows=problem.asked_rows,
        show_work=options.show_work,
        permute=options.permute,
        bootstrap=options.bootstrap,
        seed=options.seed,
        paths=problem.paths,
        textbook=options.style == "course" or options.show_work,
    )
