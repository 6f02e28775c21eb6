"""How a difference between groups changes, where fixed effects absorb the difference itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.formulas.fit.protocols import Inference

from .effects import Effect, Outcome, answered, has_only_effect, only_effect
from .panel import fixing_factor
from .predictors import Groups, Quantity, Setting, settings_of


@dataclass(frozen=True, kw_only=True)
class DifferenceInDifferences:
    """One predictor's difference or slope at each level of a factor, less that at its reference."""

    focal: Groups | Quantity
    periods: Groups
    levels: tuple[Setting, ...]
    """Numbers in their own order, wherever the reference stands among them."""
    reference: Setting
    effects: tuple[Effect, ...]


def are_numbered(groups: Groups) -> bool:
    """Say whether the levels are whole numbers, as years and waves are."""
    return all(level.removeprefix("-").isdecimal() for level in groups.levels)


def difference_in_differences(
    fit: Inference, outcome: Outcome, parts: Sequence[Groups | Quantity]
) -> DifferenceInDifferences | None:
    """Of two pairs of groups, the one that is fixed for each unit gives the inner difference."""
    assert fit.model.absorbed
    if len(parts) != 2:
        return None
    units = fit.model.absorbed.units
    ordered = sorted(parts, key=lambda each: fixing_factor(fit.model, [each]) is not units)
    for focal, periods in (ordered, ordered[::-1]):
        if has_only_effect(focal) and isinstance(periods, Groups):
            return _against_reference(fit, outcome, focal, periods)
    return None


def _against_reference(
    fit: Inference, outcome: Outcome, focal: Groups | Quantity, periods: Groups
) -> DifferenceInDifferences | None:
    reference = Setting(periods, periods.reference)
    base = only_effect(focal, (reference,)).combination
    subtracted = tuple((point, -weight) for point, weight in base.points)
    levels, questions = settings_of(periods), []
    if are_numbered(periods):
        levels = tuple(sorted(levels, key=lambda each: float(each.value)))
    for level in (each for each in levels if each != reference):
        asked = only_effect(focal, (level,))
        name, points = f"{asked.combination.name} - {reference}", asked.combination.points
        questions.append(
            replace(asked, combination=replace(base, name=name, points=points + subtracted))
        )
    if not (effects := answered(fit, outcome, questions)):
        return None
    return DifferenceInDifferences(
        focal=focal, periods=periods, levels=levels, reference=reference, effects=effects
    )
