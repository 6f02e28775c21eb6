"""Does each conclusion survive the other analyses that are valid for the design?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.sample.variables import Variable

from .added_products import with_squares
from .influence import influence
from .means import Comparison
from .retests import OMISSIONS, FollowUp, ModelRetest, Retest, Retester
from .topics import Topic
from .variants import Variant, Variants, variants_of, without_pivotal_rows

_LEAST_PULL = 0.01
_MOST_CONTROL_COLUMNS = 30
_NOTABLE_COOK = 0.3
_MOST_PIVOTAL_COLUMNS = 12
"""Of more, one is always near its critical value, and the text reports only their joint test."""


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    analyses: tuple[Variant, ...]
    """The reported one first; those that do not exist for this model are left out."""
    omitted_rows: tuple[int, ...]
    omitted_cluster: int | None
    """Its first row, since its name may be a person's."""
    is_pivotal: bool
    """An omitted row was chosen for its effect on a test, and not by Cook's distance."""
    has_notable_row: bool = False
    """A row's Cook's distance is large enough that whatever its loss changes is worth telling."""
    retests: tuple[Retest, ...]
    pairs: tuple[Retest, ...]
    """Of the pairwise comparisons, under the `alternatives`."""
    probes: tuple[Retest, ...]
    """Of the curves' bends and slopes and the interactions' simple effects, likewise."""
    controls: tuple[Retest, ...] = ()
    """Of the topics that the text only mentions, under the analyses that a paper reports."""
    model_changes: tuple[ModelRetest, ...] = ()
    step_changes: tuple[ModelRetest, ...] = ()
    curved: tuple[Retest, ...] = ()
    """Of the findings about other predictors, once the squares that the model lacks are added."""
    sole_rows: Mapping[Topic, int]
    """The findings that cannot be estimated without one row, and its number."""
    error_ratios: tuple[float, float] | None
    """The least and greatest ratio of a slope's reported SE to its classical one."""

    @property
    def alternatives(self) -> tuple[Variant, ...]:
        """Classical errors assume more than the reported ones, so they only show the difference."""
        return tuple(each for each in self.analyses[1:] if each != "classical")

    @property
    def changed(self) -> list[Retest]:
        """The findings and pairs whose significance or direction changed."""
        retests = (*self.retests, *self.pairs)
        return [each for each in retests if each.change and each.analysis in self.alternatives]

    @property
    def has_unconfirmed(self) -> bool:
        """A finding of a series holds with Newey-West errors, but not on blocks of time."""
        return any(each.analysis == "stretches" and each.change == "lost" for each in self.retests)

    def numbers(self) -> dict[str, Any]:
        return {
            "sensitivity": [retest.flat() for retest in self.retests],
            "sensitivity_pairs": [retest.flat() for retest in self.pairs],
            "sensitivity_probes": [retest.flat() for retest in self.probes],
            "sensitivity_controls": [retest.flat() for retest in self.controls],
            "sensitivity_curved": [retest.flat() for retest in self.curved],
            "sensitivity_model": [retest.flat() for retest in self.model_changes],
            "sensitivity_steps": [retest.flat() for retest in self.step_changes],
            "sensitivity_error_ratios": self.error_ratios,
            "sensitivity_omitted_rows": list(self.omitted_rows),
            "sensitivity_omitted_cluster": self.omitted_cluster,
        }


NO_NUMBERS = Sensitivity(
    analyses=(),
    omitted_rows=(),
    omitted_cluster=None,
    is_pivotal=False,
    retests=(),
    pairs=(),
    probes=(),
    sole_rows={},
    error_ratios=None,
).numbers()
"""The same keys, for a model that has nothing to retest."""


def sensitivity(
    fit: Inference,
    topics: Sequence[Topic],
    follow_ups: Mapping[Topic, FollowUp] = {},
    *,
    earlier_steps: Sequence[Inference] = (),
    controls: Sequence[Topic] = (),
    flagged: Sequence[int] = (),
    wants_squares: Sequence[Variable] = (),
    legacy: bool = False,
) -> Sensitivity | None:
    """`flagged` are the positions of the rows that the diagnostics single out.

    `legacy` goes by Cook's distance alone, as analyses stored in format 1 did.
    """
    if fit.is_perfect or not topics:
        return None
    variants = variants_of(fit, () if legacy else flagged, legacy=legacy)
    if legacy or sum(len(topic.columns) for topic in controls) > _MOST_CONTROL_COLUMNS:
        controls = ()
    main = Retester(fit, topics)
    if not legacy:
        variants = _with_pivotal_row(main, variants, flagged)
    others: dict[Variant, Inference] = {
        k: v for k, v in variants.fits.items() if k not in (fit.errors.kind, "classical")
    }
    parts = main.follow_ups(follow_ups, others)
    return Sensitivity(
        analyses=tuple(variants.fits),
        omitted_rows=variants.omitted_rows,
        omitted_cluster=variants.omitted_cluster,
        is_pivotal=variants.is_pivotal,
        has_notable_row=bool((influence(fit.rows()).cooks_distance >= _NOTABLE_COOK).any()),
        retests=main.under(variants.fits),
        pairs=tuple(each for each in parts if isinstance(follow_ups[each.topic], Comparison)),
        probes=tuple(each for each in parts if not isinstance(follow_ups[each.topic], Comparison)),
        controls=_controls(variants, fit, controls),
        model_changes=() if legacy else tuple(main.model_changes(variants.fits)),
        step_changes=() if legacy else tuple(main.step_changes(earlier_steps, variants)),
        curved=() if legacy else _curved(fit, topics, wants_squares),
        sole_rows=_sole_rows(fit, topics),
        error_ratios=_error_ratios(fit),
    )


def _with_pivotal_row(main: Retester, variants: Variants, flagged: Sequence[int]) -> Variants:
    """Where every finding survives the omissions so far, look for a row on which one turns."""

    def topples(tried: Variants) -> bool:
        omitting = {key: each for key, each in tried.fits.items() if key in OMISSIONS}
        return any(each.has_fallen for each in main.under(omitting))

    # Where the model needs a flagged row, the loss of another would be taken for the same one.
    if topples(variants) or (flagged and "flagged" not in variants.fits):
        return variants
    narrow = (topic for topic in main.topics if len(topic.columns) <= _MOST_PIVOTAL_COLUMNS)
    columns = [column for topic in narrow for column in topic.columns]
    candidates = without_pivotal_rows(main.fit, variants, columns, flagged)
    return next(filter(topples, candidates), variants)


def _controls(variants: Variants, fit: Inference, controls: Sequence[Topic]) -> tuple[Retest, ...]:
    topics = [topic for topic in controls if not topic.remainder]
    wanted = ("flagged", "classical" if fit.errors.kind == "hac" else "hc3")
    others = {key: each for key, each in variants.fits.items() if key in wanted and each is not fit}
    return Retester(fit, topics).under(others) if topics and others else ()


def _curved(
    fit: Inference, topics: Sequence[Topic], squared: Sequence[Variable]
) -> tuple[Retest, ...]:
    """A missing curve can pass for an interaction, or for a correlated predictor's slope."""

    def is_bent(topic: Topic) -> bool:
        return len(topic.predictors) == 1 and not set(squared).isdisjoint(
            topic.predictors[0].variables
        )

    others = [topic for topic in topics if not (topic.crossed or is_bent(topic))]
    found = with_squares(fit, squared) if others else None
    return Retester(fit, others).under({"curved": found[0]}) if found else ()


def _sole_rows(fit: Inference, topics: Sequence[Topic]) -> dict[Topic, int]:
    """A row of leverage 1 alone determines each coefficient that it has any pull on."""
    rows, found = fit.rows(), {}
    exact_rows = np.flatnonzero(1 - rows.leverage <= tolerances.FULL_LEVERAGE)
    for topic in topics:
        if len(exact_rows) and len(topic.columns) == 1:
            direction = rows.to_coefficients[fit.estimable.index(topic.columns[0])]
            pulls = np.abs(rows.basis_at[exact_rows] @ direction) / np.linalg.norm(direction)
            if pulls.max() > _LEAST_PULL:
                found[topic] = int(fit.model.sample.row_numbers[exact_rows[pulls.argmax()]])
    return found


def _error_ratios(fit: Inference) -> tuple[float, float] | None:
    if fit.errors.is_classical:
        return None
    classical = fit.with_errors(CLASSICAL).coefficients()
    ratios = [
        own.std_error / plain.std_error
        for column, own, plain in zip(fit.estimable, fit.coefficients(), classical, strict=True)
        if column.term.variables and column.term not in fit.model.cluster_terms
    ]
    return (min(ratios), max(ratios)) if ratios else None
