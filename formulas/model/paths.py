"""The models of a mediation: one for each mediator, and the outcome's, which they join."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from twicefit.formulas.common.errors import FormulaError, ModelError, nearest, some
from twicefit.formulas.common.questions import Choice, Question, ask
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.terms import Formula, parse_formula
from twicefit.formulas.language.tokens import unmistakable
from twicefit.formulas.language.trees import sources, variable_name, variable_text
from twicefit.formulas.sample.factors import is_factor
from twicefit.formulas.sample.records import Sample

from .binding import bind_to_sample
from .focal import name_among
from .records import Model
from .specification import Specification, specify

MOST_MEDIATORS = 10


@dataclass(frozen=True, kw_only=True)
class PathSpecification:
    outcome: Specification
    mediators: tuple[Specification, ...]
    """Each after those that predict it."""
    predictor: str
    moderator: str | None
    """The names of variables, which are the same in every model."""

    @property
    def expressions(self) -> tuple[s.Expression, ...]:
        """All that the one sample must supply."""
        return tuple(e for each in (self.outcome, *self.mediators) for e in each.expressions)


@dataclass(frozen=True, kw_only=True, eq=False)
class PathModels:
    """What a mediation adds to the outcome's model."""

    mediators: tuple[Model, ...]
    predictor: str
    moderator: str | None


def specify_paths(
    formula: str,
    columns: Iterable[str],
    mediators: Sequence[str],
    *,
    focal: Sequence[str] = (),
    then: Sequence[str] = (),
    reference: Mapping[str, str] = {},
) -> PathSpecification:
    """Each mediator is a column, to be regressed on the model's predictors, or a formula.

    >>> paths = specify_paths("y ~ x + z", "xyzmk", ["k ~ x + m", "m"], focal=["x"])
    >>> [each.formula.steps[-1].text for each in (*paths.mediators, paths.outcome)]
    ['m ~ x + z', 'k ~ x + m', 'y ~ x + z + m + k']
    """
    names = dict.fromkeys(columns)
    typed = parse_formula(formula, names, then)
    if typed.absorbed:
        raise FormulaError(
            "A mediation is resampled, which cannot be done with effects absorbed by '|'. Enter "
            "the groups as terms: y ~ x + factor(group)."
        )
    equations = _in_order(_equations(mediators, typed, names))
    absent = " + ".join(
        variable_text(each.outcome)
        for each in equations
        if each.outcome not in typed.variables.values()
    )
    if absent and then:
        then = [*then, unmistakable(absent, names)]
    elif absent:
        formula = unmistakable(f"{typed.steps[-1].text} + {absent}", names)
    outcome = parse_formula(formula, names, then)
    predictor = _predictor(focal, outcome, equations, names)
    carriers = [predictor, *(each.outcome for each in equations)]
    _refuse_other_forms(carriers, [outcome, *equations])
    moderator = _moderator(carriers, [outcome, *equations])

    # A level that no model can use goes to the outcome's, which says what is wrong with it.
    elsewhere = {key for each in equations for key in _levels_for(each, reference)}
    own = {key: level for key, level in reference.items() if key not in elsewhere}
    return PathSpecification(
        outcome=specify(formula, names, then=then, reference=own | _levels_for(outcome, reference)),
        mediators=tuple(
            specify(each.steps[-1].text, names, reference=_levels_for(each, reference))
            for each in equations
        ),
        predictor=variable_name(predictor),
        moderator=variable_name(moderator) if moderator else None,
    )


def mediator_variables(mediators: Sequence[str], columns: Iterable[str]) -> list[s.Expression]:
    """Return the variables that the mediators bring to an analysis."""
    names = dict.fromkeys(columns)
    formulas = [_parsed(text, names) for text in mediators]
    return [v for each in formulas for v in (each.outcome, *each.variables.values())]


def bind_paths(paths: PathSpecification, sample: Sample) -> PathModels:
    models = []
    for each in paths.mediators:
        name = variable_name(each.formula.outcome)
        if is_factor(paths.outcome.predictors[name], sample.columns):
            raise _not_a_quantity(name, "is a factor")
        (model,) = bind_to_sample(each, sample)
        values = model.outcome.values
        if ((values == values.min()) | (values == values.max())).all():
            raise _not_a_quantity(name, "has only two values")
        models.append(model)
    return PathModels(mediators=tuple(models), predictor=paths.predictor, moderator=paths.moderator)


def _not_a_quantity(name: str, fault: str) -> ModelError:
    return ModelError(
        f"The mediator {name!r} {fault}, and a product of linear paths is an indirect effect only "
        "for a mediator that is a quantity. Use a score, or make it an ordinary predictor."
    )


def _equations(texts: Sequence[str], typed: Formula, names: dict[str, None]) -> list[Formula]:
    if len(texts) > MOST_MEDIATORS:
        raise FormulaError(f"There are {len(texts)} mediators, and the limit is {MOST_MEDIATORS}.")
    given = [_parsed(text, names) for text in texts]
    taken: set[str] = set()
    for each in given:
        name, used = variable_name(each.outcome), set(sources(each.outcome))
        if used & set(sources(typed.outcome)):
            raise FormulaError(
                f"The mediator {name!r} is the outcome, or shares a column with it. Name a column "
                "that comes between the predictor and the outcome."
            )
        if used & taken:
            raise FormulaError(f"{name!r} is given as a mediator twice. Keep one.")
        taken |= used
        for variable in each.variables.values():
            if variable == typed.outcome or set(sources(typed.outcome)) <= set(sources(variable)):
                raise FormulaError(
                    f"The outcome {variable_name(typed.outcome)!r} predicts the mediator {name!r}, "
                    "so the paths run in a circle. Remove it from the mediator's formula."
                )
    terms = [
        ":".join(variable_text(typed.variables[position]) for position in term)
        for term in typed.steps[-1].terms
        if not any(taken.intersection(sources(typed.variables[position])) for position in term)
    ]
    right = " + ".join(filter(None, terms))
    return [
        parse_formula(unmistakable(f"{variable_text(each.outcome)} ~ {right}", names), names)
        if right and _is_bare(text, names)
        else each
        for text, each in zip(texts, given, strict=True)
    ]


def _is_bare(text: str, names: dict[str, None]) -> bool:
    return text in names or "~" not in text


def _parsed(text: str, names: dict[str, None]) -> Formula:
    if not _is_bare(text, names):
        return parse_formula(text, names)
    if text not in names and not set(text) & set("(`"):
        raise FormulaError(
            f"The mediator {text!r} is not a column. {nearest(text, names, kind='columns')} "
            "Give each mediator its own --mediator."
        )
    left = variable_text(s.Name(text)) if text in names else text
    return parse_formula(f"{left} ~ {'1.0' if '1' in names else '1'}", names)


def _in_order(equations: Sequence[Formula]) -> list[Formula]:
    by_name = {variable_name(each.outcome): each for each in equations}
    earlier = {
        name: [other for other in by_name if by_name[other].outcome in each.variables.values()]
        for name, each in by_name.items()
    }
    try:
        return [by_name[name] for name in TopologicalSorter(earlier).static_order()]
    except CycleError as cycle:
        raise FormulaError(
            f"The mediators predict one another in a circle: {' -> '.join(cycle.args[1])}. Remove "
            "one of these paths."
        ) from None


def _predictor(
    focal: Sequence[str], outcome: Formula, equations: Sequence[Formula], columns: Collection[str]
) -> s.Expression:
    mediators = [each.outcome for each in equations]
    candidates = {
        variable_name(variable): variable
        for each in equations
        for variable in each.variables.values()
        if variable not in mediators
    }
    if not candidates:
        raise FormulaError(
            "No predictor leads to a mediator. Put the predictor in the formula, as in y ~ x, and "
            "in any formula of a mediator."
        )
    of_mediators = {name for each in mediators for name in (variable_name(each), *sources(each))}
    made_from = (name for each in candidates.values() for name in sources(each))
    known = [*made_from, *sorted(of_mediators), *candidates]
    focal = [name_among(name, known, columns) for name in focal]
    # The author may also ask the text to dwell on a mediator or an interaction.
    wanted = [n for n in focal if n in candidates or not (n in of_mediators or ":" in n)]
    if focal and set(focal) <= of_mediators:
        raise FormulaError(
            f"{focal[0]!r} is both the focal term and a mediator. Give --focal the predictor, from "
            "which the indirect effects start."
        )
    if not wanted and len(candidates) > 1:
        choices = (Choice(f"it is {name}", {"focal": [name]}) for name in candidates)
        text = f"The mediators are predicted by {some(map(repr, candidates))}. From which do the "
        ask([Question(text + "indirect effects start?", tuple(choices))])
    name = wanted[0] if wanted else next(iter(candidates))
    found = candidates.get(name) or next(
        (each for each in candidates.values() if sources(each) == (name,)), None
    )
    if found is None:
        raise FormulaError(
            f"The focal term {name!r} predicts no mediator, so it has no indirect effect. "
            + nearest(name, candidates, kind="predictors of the mediators")
        )
    if found not in outcome.variables.values():
        raise FormulaError(
            f"The predictor {variable_name(found)!r} is not in the outcome's formula, so there "
            "would be no direct path. Add it there, written in the same way."
        )
    return found


def _refuse_other_forms(carriers: Sequence[s.Expression], formulas: Sequence[Formula]) -> None:
    """A path is one slope, so its variable cannot also stand in a square or another transform."""
    for formula in formulas:
        if () not in formula.steps[-1].terms:
            raise FormulaError(
                f"The model of {variable_name(formula.outcome)!r} has no intercept, so its slopes "
                "cannot be multiplied into an indirect effect. Keep the intercept."
            )
        for variable in formula.variables.values():
            for carrier in carriers:
                if variable != carrier and set(sources(variable)) & set(sources(carrier)):
                    raise FormulaError(
                        f"{variable_name(carrier)!r} also enters as {variable_name(variable)!r}, "
                        "so no one slope describes its path. Write it in one way throughout, and "
                        "an interaction as a * b."
                    )


def _moderator(
    carriers: Sequence[s.Expression], formulas: Sequence[Formula]
) -> s.Expression | None:
    found: dict[s.Expression, None] = {}
    for formula in formulas:
        for term in formula.steps[-1].terms:
            variables = [formula.variables[position] for position in term]
            others = [variable for variable in variables if variable not in carriers]
            if len(variables) - len(others) > 1:
                raise FormulaError(
                    f"In {':'.join(map(variable_name, variables))!r} a mediator interacts with the "
                    "predictor or another mediator, so the indirect effect is no product of paths. "
                    "Remove that interaction."
                )
            if len(others) < len(variables):
                found |= dict.fromkeys(others)
    if len(found) > 1:
        raise FormulaError(
            f"The paths depend on {some(repr(variable_name(each)) for each in found)}, and a "
            "mediation can have one moderator. Keep the interactions with one of them."
        )
    return next(iter(found), None)


def _levels_for(formula: Formula, reference: Mapping[str, str]) -> dict[str, str]:
    variables = list(formula.variables.values())
    variables += [each.operand for each in variables if isinstance(each, s.AsFactor)]
    names = set(map(variable_name, variables))
    return {key: level for key, level in reference.items() if key in names}
