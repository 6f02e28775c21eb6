"""The one pipeline, from bound models to all that a report states, checked and unrounded.

It has two stages. `analyse` fits the model and answers the user's own questions, so that a mistake
in one is refused at once. `StagedAnalysis.complete` adds what only a report needs.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.progress import announce
from twicefit.formulas.common.questions import ask
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.findings import Findings, find
from twicefit.formulas.fit.answers import Estimate, Summary
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.inference.descriptives import Descriptives, describe
from twicefit.formulas.inference.hypothesis_tests import HypothesisTest, run_test
from twicefit.formulas.inference.mediation import Decomposition, decompose
from twicefit.formulas.inference.predictions import PredictedCases, predict_cases
from twicefit.formulas.inference.worked import WorkedSolution, work_through
from twicefit.formulas.model.events import event_text
from twicefit.formulas.model.records import Model
from twicefit.formulas.resampling import Bootstrap, Permutation, bootstrap, permute
from twicefit.formulas.resampling.indirect import (
    Mediation,
    MediationRow,
    mediation_numbers,
    resample_paths,
)
from twicefit.validation.crosscheck.checked_fit import CheckedFit
from twicefit.validation.crosscheck.checked_logistic import AnyCheckedFit, CheckedLogistic
from twicefit.validation.crosscheck.together import together

from .analysis_options import AnalysisOptions
from .assumptions import Assessment, assess
from .assumptions.assessment import with_mediators
from .assumptions.hidden_bends import faded_bends, hidden_bends
from .assumptions.logistic import assess_logistic
from .assumptions.patterns import MOST_PREDICTORS, Patterns, find_patterns
from .assumptions.residuals import Residuals
from .default_errors import ChosenErrors, ErrorsReason, errors_are_settled, with_valid_errors
from .questions import open_questions

_MOST_RETESTED_ROWS = 10_000
"""With more, a second bootstrap of a mediation would take too long."""


@dataclass(frozen=True, kw_only=True)
class CrossCheck:
    """There is one only if the engines agreed: a disagreement stops the analysis."""

    min_digits: float
    weakest: str | None
    compared: int
    published: Literal["statsmodels", "reference"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    fit: AnyCheckedFit
    summary: Summary
    coefficients: tuple[Estimate, ...]
    findings: Findings
    descriptives: Descriptives
    assessment: Assessment
    errors_reason: ErrorsReason | None
    """Why the errors are not a textbook's, where the user did not name them."""
    classical: tuple[Estimate, ...]
    """The coefficients as other programs would test them, where the errors are not those."""
    tests: tuple[HypothesisTest, ...]
    predictions: PredictedCases | None
    worked: WorkedSolution | None
    decomposition: Decomposition | None
    cross_check: CrossCheck
    mediation: Mediation | None = None
    """The decomposition, with its intervals."""
    permutation: Permutation | None = None
    bootstrap: Bootstrap | None = None

    def numbers(self) -> dict[str, Any]:
        model, reference = self.fit.model, self.fit.reference_only()
        sample, described = model.sample, self.descriptives
        return {
            "formula": model.formula,
            "family": model.family,
            "event": event_text(model.outcome) if model.family == "binomial" else None,
            "n": sample.n,
            "n_read": sample.n_read,
            "n_dropped": sample.n_read - sample.n,
            "share_dropped": (sample.n_read - sample.n) / sample.n_read,
            "missing": sample.missing,
            "exclusions": [each.numbers() for each in sample.exclusions],
            "scales": [scale.numbers for scale in sample.scales],
            "n_clusters": sample.clusters and len(sample.clusters.levels),
            "cluster_sizes": described.cluster_sizes,
            "level": self.fit.level,
            "standard_errors": self.fit.errors.kind,
            "standard_errors_reason": self.errors_reason,
            "lags": self.fit.errors.lags if self.fit.errors.kind == "hac" else None,
            "classical_coefficients": self.classical,
            "aliased": [column.name for column in self.fit.aliased],
            "perfect_fit": self.fit.is_perfect,
            "coefficients": self.findings.steps[-1].coefficient_numbers(),
            "fit": self.summary,
            **self.findings.numbers(),
            **described.numbers(),
            "tests": [test.numbers() for test in self.tests],
            "predictions": self.predictions.numbers() if self.predictions else [],
            "permutation": self.permutation.rows if self.permutation else [],
            "bootstrap": self.bootstrap.rows if self.bootstrap else [],
            **mediation_numbers(self.mediation),
            "work": self.worked,
            "diagnostics": self.assessment.numbers(),
            "cross_check": {
                "agreed": True,
                **asdict(self.cross_check),
                "reference": {"coefficients": reference.coefficients(), "fit": reference.summary()},
            },
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class _OwnAnswers:
    """The answers to the user's own questions, and what they added to the cross-check."""

    tests: tuple[HypothesisTest, ...]
    predictions: PredictedCases | None
    worked: WorkedSolution | None
    published: str
    compared: int


class StagedAnalysis:
    """A checked fit, whose complete analysis is worked out when first asked for."""

    def __init__(
        self, chosen: ChosenErrors, models: Sequence[Model], options: AnalysisOptions
    ) -> None:
        self.fit, self._chosen, self._models, self._options = chosen.fit, chosen, models, options
        self._own = self.fit.settled(self._answer)

    @cached_property
    def complete(self) -> Analysis:
        fit, options = self.fit.apart(), self._options
        fit.agreement.compared = 0
        analysis = fit.settled(self._work_out)
        # Resampling comes after the verdict, which can make the steps above run a second time.
        if analysis.decomposition:
            mediation = resample_paths(analysis.decomposition, options.bootstrap, seed=options.seed)
            retested = self._indirect_without_flagged(fit, analysis.findings)
            analysis = replace(analysis, mediation=replace(mediation, without_flagged=retested))
        if options.permute is not None:
            permutation = permute(
                linear_only(fit.apart()), options.permute, seed=options.seed, terms=options.focal
            )
            analysis = replace(analysis, permutation=permutation)
        if options.bootstrap is not None:
            resampled = bootstrap(
                linear_only(fit.apart()), options.bootstrap, seed=options.seed, terms=options.focal
            )
            analysis = replace(analysis, bootstrap=resampled)
        return analysis

    def _answer(self, fit: AnyCheckedFit) -> _OwnAnswers:
        options, before = self._options, fit.agreement.compared
        tests = tuple(run_test(fit, hypothesis) for hypothesis in options.hypotheses)
        predictions = None
        if options.new_rows:
            predictions = predict_cases(fit, options.new_rows, legacy=options.legacy)
        worked = work_through(linear_only(fit)) if options.show_work else None
        return _OwnAnswers(
            tests=tests,
            predictions=predictions,
            worked=worked,
            published=fit.published,
            compared=fit.agreement.compared - before,
        )

    def _own_answers(self, fit: AnyCheckedFit) -> _OwnAnswers:
        """Keep the first stage's answers, unless the other engine is now the published one."""
        if fit.published != self._own.published:
            return self._answer(fit)
        fit.agreement.compared += self._own.compared
        return self._own

    def mediation(self) -> Mediation | None:
        """Work out the mediation alone, without the rest of a report."""
        found, options = self.fit.apart().settled(self._decomposed), self._options
        return resample_paths(found, options.bootstrap, seed=options.seed) if found else None

    def _decomposed(self, fit: AnyCheckedFit) -> Decomposition | None:
        if not (paths := self._options.paths):
            return None
        refit = partial(self._further_fit, fit)
        return decompose(linear_only(fit), paths, refit, self._options.conventions.probing)

    def _indirect_without_flagged(
        self, fit: AnyCheckedFit, findings: Findings
    ) -> tuple[MediationRow, ...]:
        """Repeat the bootstrap without the rows that the outcome's diagnostics flag."""
        options, sample, omitted = self._options, fit.model.sample, _flagged_positions(findings)
        if not (options.paths and len(omitted)):
            return ()
        if sample.clusters or sample.n > _MOST_RETESTED_ROWS:
            return ()
        paths, probing = options.paths, options.conventions.probing

        def decomposed(whole: AnyCheckedFit) -> Decomposition:
            def refit(model: Model) -> CheckedFit:
                return self._further_fit(whole, model).without(omitted)

            return decompose(linear_only(whole).without(omitted), paths, refit, probing)

        try:
            found = fit.apart().settled(decomposed)
            again = resample_paths(
                found, options.bootstrap, seed=options.seed, omitted=omitted.tolist()
            )
        except ModelError:  # A mediator's model needs those rows.
            return ()
        return tuple(
            row for row in again.rows.values() if row.kind in ("indirect", "index", "total")
        )

    def _further_fit(self, fit: AnyCheckedFit, model: Model) -> CheckedFit:
        """A mediator's variance may be unequal where the outcome's is not."""
        further = fit.refit(model)
        if fit.errors == CLASSICAL:
            further = with_valid_errors(further, self._options).fit
        return linear_only(further)

    def _assessed(self, fit: AnyCheckedFit) -> Assessment:
        table, ordered, legacy = self._options.table, self._options.ordered, self._options.legacy
        if isinstance(fit, CheckedLogistic):
            return assess_logistic(fit, table=table, ordered=ordered, legacy=legacy)
        return assess(
            fit,
            table=table,
            ordered=ordered,
            legacy=legacy,
            equal_variance=self._chosen.equal_variance,
        )

    def _work_out(self, fit: AnyCheckedFit) -> Analysis:
        """Run every step whose numbers both engines give; a further analysis joins these."""
        options, own = self._options, self._own_answers(fit)
        steps = [fit.refit(model) for model in self._models]
        decomposition = self._decomposed(fit)
        announce("Checking the assumptions")
        assessment = self._assessed(fit)
        if decomposition:
            assessment = with_mediators(assessment, decomposition)
        announce("Testing the terms")
        findings = find(
            steps,
            focal=options.focal,
            test_type=options.term_tests,
            contrasts=options.contrasts,
            tests=own.tests,
            conventions=options.conventions,
            flagged=assessment.flagged,
            bent=assessment.bent,
            wants_squares=assessment.wants_squares,
        )
        if not options.legacy:
            omitted = _flagged_positions(findings)
            assessment = replace(
                assessment,
                hidden_bends=tuple(hidden_bends(assessment, fit, omitted)),
                faded_bends=tuple(faded_bends(assessment, fit, omitted)),
            )
        reason = self._chosen.reason
        classical = (
            fit.with_errors(CLASSICAL).coefficients() if reason == "unequal variance" else ()
        )
        return Analysis(
            fit=fit,
            summary=fit.summary(),
            coefficients=fit.coefficients(),
            findings=findings,
            descriptives=describe(
                fit,
                [options.paths.predictor] if options.paths else options.focal,
                beside=decomposition.other_errors if decomposition else (),
            ),
            assessment=assessment,
            errors_reason=reason,
            classical=classical,
            tests=own.tests,
            predictions=own.predictions,
            worked=own.worked,
            decomposition=decomposition,
            # Last, so that it counts every comparison above.
            cross_check=CrossCheck(**vars(fit.agreement), published=fit.published),
        )


@one_blas_thread()
def analyse(
    models: Sequence[Model],
    options: AnalysisOptions,
    preview: Callable[[Patterns], None] | None = None,
) -> StagedAnalysis:
    """Analyse the last model; the others are its earlier hierarchical steps.

    `preview` gets the residuals' patterns where they are known early, to begin drawing them.
    """
    classical = CheckedFit.of(models[-1], level=options.level)
    choose = partial(_asked_and_chosen, classical, options)
    if preview and classical.model.family != "binomial" and not classical.is_perfect:
        show = partial(_show_patterns, Residuals(classical), options, preview)
        return StagedAnalysis(together(classical.model, choose, show)[0], models, options)
    return StagedAnalysis(choose(), models, options)


def _asked_and_chosen(classical: CheckedFit, options: AnalysisOptions) -> ChosenErrors:
    model = classical.model
    if options.table and not options.as_is:
        is_settled = errors_are_settled(model, options)
        ask(open_questions(classical, options.table, errors_are_settled=is_settled))
    # The questions come first, since a doubtful code can be why an outcome is separated.
    fit = CheckedLogistic.after(classical) if model.family == "binomial" else classical
    return with_valid_errors(fit, options)


def _show_patterns(
    residuals: Residuals, options: AnalysisOptions, preview: Callable[[Patterns], None]
) -> None:
    if len(residuals.predictors) <= MOST_PREDICTORS:
        preview(find_patterns(residuals, (), ordered=options.ordered, legacy=options.legacy))


def _flagged_positions(findings: Findings) -> Integers:
    """Return the rows that the refit without outlying or influential cases left out."""
    checks = findings.sensitivity
    if not (checks and "flagged" in checks.analyses):
        return np.empty(0, np.intp)
    return np.flatnonzero(np.isin(findings.model.sample.row_numbers, checks.omitted_rows))


def linear_only(fit: AnyCheckedFit) -> CheckedFit:
    """For what the options have already refused to a logistic model."""
    assert isinstance(fit, CheckedFit)
    return fit
