"""What a user is told about their own statsmodels fit."""

import math
from dataclasses import replace

from twicefit.reporting.document.blocks import Verdict
from twicefit.reporting.document.text import Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import some_of
from twicefit.validation.original_fit import OriginalFit

_MOST_QUOTED = 3


def original_fit_verdict(original: OriginalFit) -> Verdict:
    sentences: list[Words] = []
    if original.aliased:
        sentences.append(
            say(
                "It gave a coefficient to every column, although {columns} {add} nothing to the "
                "earlier ones, so the coefficients involved are arbitrary.",
                columns=some_of(original.aliased, "column"),
                add="adds" if len(original.aliased) == 1 else "add",
            )
        )
    sentences += [
        say(
            "It gave {theirs} for {quantity}, which is {right}.",
            theirs=_number(found.theirs),
            quantity=found.quantity,
            right=_number(found.right),
        )
        for found in original.discrepancies[:_MOST_QUOTED]
    ]
    if original.correct:
        sentences.append("Its estimates and standard errors are right to at least six digits.")
    else:
        sentences.append("Use the values in this report instead.")
    if original.formula_differs:
        sentences.append(
            "Its columns are not those that its formula means in R, as when patsy reads ^ as "
            "exclusive or, or whole numbers overflow. This report is on the columns that you "
            "fitted; for the formula’s meaning, use twicefit.fit."
        )
    if original.used_z:
        sentences.append(
            say("Its *p* values and intervals used the normal distribution; those here use *t*.")
        )
    verdict = Verdict("Your statsmodels fit", "confirmed", "good", join(sentences), "original_fit")
    if not original.correct:
        return replace(verdict, verdict="wrong", tone="bad")
    if original.formula_differs:
        return replace(verdict, verdict="check the formula", tone="caution")
    return verdict


def _number(value: float) -> str:
    return apa.plain(value, 7) if math.isfinite(value) else "no number"
