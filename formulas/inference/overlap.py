"""Terms that a later term repeats, as `subject` repeats a treatment given to whole subjects.

The later term loses columns, and the earlier one's coefficients then depend on which were lost.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.records import DesignColumn, Term


def overlapped(fit: Inference) -> set[Term]:
    """Return the terms whose coefficients a later, partly aliased term may have left arbitrary."""
    kept = set(fit.estimable)
    partial = {c.term for c in fit.model.columns if c not in kept} & {c.term for c in kept}
    places = {term: place for place, term in enumerate(fit.model.terms)}
    earlier = [
        column
        for column in fit.estimable
        if any(
            places[column.term] < places[term]
            and not set(column.term.variables) <= set(term.variables)
            for term in partial
        )
    ]
    flags = zip(earlier, fit.are_determined(earlier), strict=True)
    return {column.term for column, is_determined in flags if not is_determined}


def confounded(fit: Inference) -> set[Term]:
    """Return the terms that lose a column when they follow all that do not contain them."""
    found = set()
    for term in filter(overlapped(fit).__contains__, fit.model.terms):
        containing = [t for t in fit.model.terms if set(term.variables) < set(t.variables)]
        last = entered_last(fit, [term], containing)
        if len(columns_of(last, [term])) < len(columns_of(fit, [term])):
            found.add(term)
    return found


def entered_last(fit: Inference, terms: Sequence[Term], absent: Collection[Term] = ()) -> Inference:
    """Refit with `terms` behind all but the `absent` ones, so that they keep only what they add."""
    model, kept = fit.model, {column.term for column in fit.estimable}
    order = sorted(
        (term for term in model.terms if term in kept), key=lambda t: (t in absent, t in terms)
    )
    columns = tuple(c for term in order for c in model.columns if c.term is term)
    return fit.refit(replace(model, terms=tuple(order), columns=columns))


def columns_of(fit: Inference, terms: Collection[Term]) -> list[DesignColumn]:
    return [column for column in fit.estimable if column.term in terms]
