"""What a user is told about their own statsmodels fit."""

import math

from twicefit.validation.audit import Audit

from . import apa
from .document import Verdict
from .results.prose import some_of
from .text import Words, join, say

_MOST_QUOTED = 3


def audit_verdict(audit: Audit) -> Verdict:
    sentences: list[Words] = []
    if audit.aliased:
        sentences.append(
            say(
                "It gave a coefficient to every column, although {columns} {add} nothing to the "
                "earlier ones, so the coefficients involved are arbitrary.",
                columns=some_of(audit.aliased, "column"),
                add="adds" if len(audit.aliased) == 1 else "add",
            )
        )
    sentences += [
        say(
            "It gave {theirs} for {quantity}, which is {right}.",
            theirs=_number(found.theirs),
            quantity=found.quantity,
            right=_number(found.right),
        )
        for found in audit.discrepancies[:_MOST_QUOTED]
    ]
    if audit.correct:
        sentences.append("Its estimates and standard errors are right to at least six digits.")
    else:
        sentences.append("Use the values in this report instead.")
    if audit.formula_differs:
        sentences.append(
            "Its columns are not those that its formula means in R, as when patsy reads ^ as "
            "exclusive or, or whole numbers "
            "overflow. This report is on the columns that you fitted; for the formula’s meaning, "
            "use twicefit.fit."
        )
    if audit.used_z:
        sentences.append(
            say("Its *p* values and intervals used the normal distribution; those here use *t*.")
        )
    if not audit.correct:
        return Verdict("Your statsmodels fit", "wrong", "bad", join(sentences), key="original_fit")
    if audit.formula_differs:
        return Verdict(
            "Your statsmodels fit",
            "check the formula",
            "caution",
            join(sentences),
            key="original_fit",
        )
    return Verdict("Your statsmodels fit", "confirmed", "good", join(sentences), key="original_fit")


def _number(value: float) -> str:
    return apa.plain(value, 7) if math.isfinite(value) else "no number"
