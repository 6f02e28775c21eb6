"""What a reader needs beside a finding: its groups, their slopes, and what adjustment changed."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.cohens_d import cohens_d
from twicefit.formulas.inference.effects import Effect, Outcome, is_significant
from twicefit.formulas.inference.equal_slopes import EqualSlopes, equal_slopes
from twicefit.formulas.inference.means import Comparison, adjusted_means
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.reversals import Change, reordered, reversal
from twicefit.formulas.inference.topics import Topic

from .passages import Passage

_MOST_SEPARATE_SLOPES = 60


def in_context(
    fits: Sequence[Inference],
    outcome: Outcome,
    passage: Passage,
    topics: Sequence[Topic],
    *,
    has_focal: bool,
) -> Passage:
    """`fits` are the hierarchical steps, and the last is the one that the passage describes."""
    fit, topic = fits[-1], passage.topic
    lower = tuple(
        _with_groups(fit, outcome, each) if topic.is_factorial else _with_sign(fit, outcome, each)
        for each in passage.lower
    )
    passage = replace(passage, lower=lower)
    if passage.detail is None or len(topic.parts) > 1:
        return passage
    if has_focal or len(topics) <= 2:
        passage = _with_groups(fit, outcome, passage)
    if any(topic.terms[0].every_level) or (len(topics) == 1 and not fit.model.absorbed):
        return passage
    if isinstance(passage.detail, Effect):
        changes = _changes_to_tell(passage, fit.level, is_main=has_focal or len(topics) <= 2)
        found = reversal(fits, outcome, topic, passage.detail.row, changes)
        passage = replace(passage, reversal=found)
    elif isinstance(passage.detail, Comparison) and (passage.is_central or len(topics) <= 2):
        passage = replace(passage, reordered=reordered(fit, passage.detail))
    is_ancova = (has_focal or len(topics) == 2) and not fit.model.absorbed
    if isinstance(groups := topic.parts[0], Groups) and is_ancova:
        passage = replace(passage, equal_slopes=_equal_slopes(fit, outcome, groups, topics))
    return passage


def _with_sign(fit: Inference, outcome: Outcome, lower: Passage) -> Passage:
    """Beneath an interaction that is not significant, a term is a finding in its own right."""
    if isinstance(lower.detail, Comparison):
        return replace(lower, reordered=reordered(fit, lower.detail))
    if not isinstance(lower.detail, Effect) or any(lower.topic.terms[0].every_level):
        return lower
    changes = _changes_to_tell(lower, fit.level, is_main=False)
    return replace(lower, reversal=reversal([fit], outcome, lower.topic, lower.detail.row, changes))


def _changes_to_tell(passage: Passage, level: float, *, is_main: bool) -> list[Change]:
    """The more a finding matters, the more is said of what adjustment did to it."""
    if is_significant(passage.verdict, level):
        return ["reversed", "emerged"] if passage.is_central else ["reversed"]
    if not is_main:
        return []
    # Groups' observed means are tabled, so even an idle difference is seen to change sign.
    is_tabled = isinstance(passage.focal, Groups)
    return ["reversed", "vanished", "flipped"] if is_tabled else ["reversed", "vanished"]


def _with_groups(fit: Inference, outcome: Outcome, passage: Passage) -> Passage:
    effect = passage.detail
    if not isinstance(effect, Effect) or not isinstance(effect.predictor, Groups):
        return passage
    means = adjusted_means(fit, outcome, [effect.predictor])
    if len(means) < 2:
        return passage
    return replace(passage, means=means, cohens_d=cohens_d(fit, effect.row, means))


def _equal_slopes(
    fit: Inference, outcome: Outcome, groups: Groups, topics: Sequence[Topic]
) -> EqualSlopes | None:
    alone = [each.parts[0] for each in topics if each.is_separable and len(each.parts) == 1]
    covariates = [p for p in alone if isinstance(p, Quantity) and p.shape in ("linear", "log")]
    if not 0 < len(covariates) * (len(groups.levels) - 1) <= _MOST_SEPARATE_SLOPES:
        return None
    return equal_slopes(fit, outcome, groups, covariates)
