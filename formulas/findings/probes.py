"""How an interaction is told: whose effect, at which values of the others, and how many."""

from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np

from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.effects import Effect, Outcome, has_only_effect
from twicefit.formulas.inference.interactions import (
    Interaction,
    SimpleTest,
    overlap,
    simple_effects,
    simple_interactions,
    simple_tests,
)
from twicefit.formulas.inference.means import adjusted_means, ranked_levels
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.formulas.inference.regions import johnson_neyman
from twicefit.formulas.inference.topics import Topic

MOST_PROBES = 36
_MOST_CELLS = 60
_MOST_LEVELS_IN_WORDS = 4


def interaction(
    fit: Inference, outcome: Outcome, topic: Topic, wanted: Sequence[str]
) -> Interaction:
    free = [predictor for predictor in topic.parts if predictor not in topic.absorbed]
    focal = min(free, key=lambda predictor: _precedence(predictor, wanted))
    moderators = tuple(predictor for predictor in topic.parts if predictor is not focal)
    choices = [settings_of(moderator) for moderator in moderators]
    probes = tuple(product(*choices)) if prod(map(len, choices)) <= MOST_PROBES else ()
    effects: tuple[Effect, ...] = ()
    tests: tuple[SimpleTest, ...] = ()
    if isinstance(focal, Groups) and not has_only_effect(focal):
        tests = simple_tests(fit, focal, probes)
    else:
        effects = simple_effects(fit, outcome, focal, probes)
    reached = {at[-len(moderators) :] for at in [e.at for e in effects] + [t.at for t in tests]}
    factors = [p for p in (*moderators, focal) if isinstance(p, Groups)]
    n_cells = prod(len(factor.levels) for factor in factors)
    has_cells = len(factors) == len(topic.parts) and n_cells <= _MOST_CELLS
    # Without its lower-order terms, an effect is the product's own, and has one t everywhere.
    is_two_way = len(moderators) == 1 and not topic.omitted
    roles = _region_roles(focal, moderators[0]) if is_two_way else None
    if topic.absorbed:  # The moderator has no part of its own to tell.
        is_two_way, roles = False, roles if roles and roles[0] is focal else None
    means = adjusted_means(fit, outcome, factors) if has_cells else ()
    slices: tuple[SimpleTest, ...] = ()
    if len(means) == n_cells and len(factors) == 3 and not (topic.omitted or topic.absorbed):
        inner, outer, first = factors
        if max(len(inner.levels), len(outer.levels)) <= _MOST_LEVELS_IN_WORDS:
            slices = simple_interactions(fit, first, inner, outer)
    reverse = _reverse(fit, outcome, focal, moderators[0]) if is_two_way else None
    return Interaction(
        focal=focal,
        moderators=moderators,
        probes=probes,
        effects=effects,
        tests=tests,
        simple_interactions=slices,
        unestimable=tuple(at for at in probes if at not in reached),
        means=means,
        reverse=reverse,
        reverse_ranking=ranked_levels(fit, reverse.groups)
        if isinstance(reverse, SimpleTest)
        else (),
        reverse_probes=_reverse_probes(fit, outcome, focal, moderators[0]) if is_two_way else (),
        regions=johnson_neyman(fit, *roles) if roles else (),
        region_roles=roles,
        overlap=overlap(topic.parts),
    )


def _precedence(predictor: Groups | Quantity, wanted: Sequence[str]) -> tuple[int, int]:
    """Put first what the author named, then a curve, a slope, and the factor of fewest levels."""
    names = {name for each in predictor.variables for name in (each.name, *each.sources)}
    place = next((i for i, name in enumerate(wanted) if name in names), len(wanted))
    if isinstance(predictor, Groups):
        return place, len(predictor.levels)
    return place, 1 if predictor.has_one_slope else 0


def _reverse(
    fit: Inference, outcome: Outcome, focal: Groups | Quantity, moderator: Groups | Quantity
) -> Effect | SimpleTest | None:
    if isinstance(focal, Groups):
        return None
    return next(iter(_effects_at(fit, outcome, moderator, [Setting(focal, focal.centre)])), None)


def _reverse_probes(
    fit: Inference, outcome: Outcome, focal: Groups | Quantity, moderator: Groups | Quantity
) -> tuple[Effect | SimpleTest, ...]:
    """The mean of a few doses is no dose, and one value says little of two curves.

    Focal groups get the moderator's slope in each, as those are what differ.
    """
    if isinstance(focal, Groups):
        has_slopes = isinstance(moderator, Quantity) and moderator.has_one_slope
        is_few = len(focal.levels) <= _MOST_LEVELS_IN_WORDS
        return (
            _effects_at(fit, outcome, moderator, settings_of(focal))
            if has_slopes and is_few
            else ()
        )
    probed = [float(each.value) for each in focal.probes]
    if focal.has_one_slope and not np.isin(focal.values, probed).all():
        return ()
    return _effects_at(fit, outcome, moderator, focal.probes)


def _effects_at(
    fit: Inference, outcome: Outcome, predictor: Groups | Quantity, settings: Sequence[Setting]
) -> tuple[Effect | SimpleTest, ...]:
    places = [(each,) for each in settings]
    if has_only_effect(predictor):
        return simple_effects(fit, outcome, predictor, places)
    if isinstance(predictor, Groups) and len(predictor.levels) <= MOST_PROBES:
        return simple_tests(fit, predictor, places)
    return ()


def _region_roles(
    one: Groups | Quantity, other: Groups | Quantity
) -> tuple[Groups | Quantity, Quantity] | None:
    for focal, along in ((one, other), (other, one)):
        if isinstance(along, Quantity) and along.is_straight and has_only_effect(focal):
            return focal, along
    return None
