"""Published figures beside their recomputed values."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import get_args

from twicefit.reporting.document.assembly import with_prefix
from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.combination import paragraphs
from twicefit.reporting.document.text import Text, Words, as_text, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.validation.claims.judgement import MONTE_CARLO_SDS, Claim, Judgement, Status
from twicefit.validation.outcomes import ClaimsOutcome, JudgedSource

_EXTRA_DIGITS = 2
_UNSAID = frozenset({"coefficients", "correlations", "descriptives", "fit", "work"})
_ROWS = {
    "(Intercept)": "the intercept",
    "intercept": "the intercept",
    "residual_quartiles": "the residuals",
    "steps": "step",
    "predictions": "prediction",
}
_SYMBOLS = {
    "adj_r_squared": "Adjusted *R*²",
    "conf_high": "Upper limit",
    "conf_low": "Lower limit",
    "delta_r_squared": "Δ*R*²",
    "df": "*df*",
    "df_residual": "Residual *df*",
    "f_statistic": "*F*",
    "max": "Maximum",
    "min": "Minimum",
    "n": "*N*",
    "p_value": "*p*",
    "q1": "First quartile",
    "q3": "Third quartile",
    "r": "*r*",
    "r_squared": "*R*²",
    "sd": "*SD*",
    "sigma": "Residual *SD*",
    "statistic": "Test statistic",
    "std_error": "*SE*",
    "two_sided": "Both tails",
    "type_ii_rate": "Type II error rate",
}
_TALLIES: dict[Status, tuple[str, str]] = {
    "reproduces": ("reproduces", "reproduce"),
    "within Monte Carlo error": ("is within Monte Carlo error", "are within Monte Carlo error"),
    "rounded": ("was worked from rounded numbers", "were worked from rounded numbers"),
    "erratum": ("is a known erratum", "are known errata"),
    "differs": ("differs", "differ"),
    "data not available": ("cannot be checked without its data", "cannot be checked without data"),
}
_METHOD = (
    "A figure reproduces if the recomputed value rounds to it or meets its bound. A random "
    f"result may instead lie within {apa.spelled(MONTE_CARLO_SDS)} Monte Carlo standard "
    "deviations. For an erratum, or a figure worked from rounded numbers, the value declared as "
    "right was confirmed."
)


def _tally(status: Status, count: int) -> str:
    singular, plural = _TALLIES[status]
    return f"{apa.count(count)} {plural if count > 1 else singular}"


def verdict(outcome: ClaimsOutcome, key: str) -> Verdict:
    counts = outcome.counts
    parts = [_tally(status, counts[status]) for status in get_args(Status) if counts[status]]
    text = say(
        "Of {total} printed {figures}, {parts}.{unchecked}",
        total=apa.count(counts.total()),
        figures="figure" if counts.total() == 1 else "figures",
        parts=series(parts),
        unchecked=" Nothing was checked." if outcome.is_unchecked else "",
    )
    if outcome.fails:
        return Verdict(outcome.file, "failed", "bad", text, key=key)
    return Verdict(outcome.file, "passed", "good", text, key=key)


def claims_blocks(outcome: ClaimsOutcome, figures: Sequence[Sequence[Figure]]) -> list[Block]:
    """The tables' keys are the sources' numbers, from 0."""
    tables: list[Block] = [Paragraph(_METHOD, role="aside")]
    for number, judged in enumerate(outcome.sources):
        tables.append(_table(judged, str(number)))
        for figure in dict.fromkeys(figures[number] if figures else ()):
            tables.append(with_prefix(_standing_alone(figure), f"{number}."))
    errata = [
        say("*{source}.* {found}", source=judged.source, found=explanation(judgement, judged))
        for judged in outcome.sources
        for judgement in judged.judgements
        if judgement.status == "erratum"
    ]
    return [
        *paragraphs(outcome.about),
        *([Section("Errata", (Bullets(tuple(errata)),), key="errata")] if errata else []),
        Section("Printed and Recomputed Figures", tuple(tables)),
    ]


def quantity(claim: Claim) -> Text:
    """Name a figure by the file's own description, or else by its path in plain words."""
    if claim.value.paths != [claim.steps]:
        return as_text(apa.capitalized(", ".join(claim.steps)))
    *above, last = claim.steps
    name = say(_SYMBOLS[last]) if last in _SYMBOLS else apa.capitalized(last.replace("_", " "))
    row = " ".join(_ROWS.get(step, step) for step in above if step not in _UNSAID)
    return join([name, row], " for ")


def explanation(judgement: Judgement, judged: JudgedSource) -> Text:
    """Say in whole sentences what became of one figure."""
    claim = judgement.claim
    found = ""
    if judgement.computed is not None and claim.declared != "mislabelled":
        found = f", recomputed as {_recomputed(judgement)}"
    return say(
        "{quantity}: printed as {printed}{found}. {remark}",
        quantity=quantity(claim),
        printed=_printed(claim),
        found=found,
        remark=_remark(judgement, judged),
    )


def _remark(judgement: Judgement, judged: JudgedSource) -> str:
    claim = judgement.claim
    if judgement.fault == "undefined":
        return "The result is undefined."
    if judgement.fault == "printed is right":
        return "A difference is declared, but the printed value agrees with the result."
    if judgement.fault == "right is wrong" and claim.right:
        return f"The value declared as right, {claim.right.text}, is not the result."
    if judgement.fault:
        return judged.lacking or ""
    is_finished = not claim.reason or claim.reason.endswith((".", "!", "?"))
    return claim.reason if is_finished else f"{claim.reason}."


def _table(judged: JudgedSource, key: str) -> Table:
    remarks = [_remark(judgement, judged) for judgement in judged.judgements]
    marks = {remark: _letter(n) for n, remark in enumerate(dict.fromkeys(filter(None, remarks)))}
    rows = []
    for judgement, remark in zip(judged.judgements, remarks, strict=True):
        status: Words = apa.capitalized(judgement.status)
        if judgement.status == "within Monte Carlo error":
            error = apa.significant_digits(float(judgement.mc_error), 2)
            status = say("Within chance ({sd})", sd=apa.stat("*SD*", error))
        status = styled(status, "bold") if judgement.fails else status
        noted = status + styled(marks.get(remark, ""), "sup")
        rows.append(
            Row(
                (
                    quantity(judgement.claim),
                    _printed(judgement.claim),
                    _recomputed(judgement),
                    noted,
                )
            )
        )
    is_numbered = judged.source.startswith(("Table ", "Figure "))
    headings = ("Quantity", "Printed", "Recomputed", "Verdict")
    return Table(
        key=key,
        title=f"The Publication’s {judged.source}" if is_numbered else judged.source,
        headings=tuple(Heading(text, align="center") for text in headings),
        rows=tuple(rows),
        specific_notes=tuple(styled(mark, "sup") + f" {text}" for text, mark in marks.items()),
    )


def _letter(number: int) -> str:
    return chr(ord("a") + number % 26) * (number // 26 + 1)


def _printed(claim: Claim) -> str:
    return claim.printed.text.replace("-", apa.MINUS)


def _recomputed(judgement: Judgement) -> str:
    """Show the value in the printed one's manner, with enough digits more to see it round."""
    if judgement.computed is None:
        return "—"
    printed = judgement.claim.printed
    scale, unit = (2, "%") if printed.is_percent else (0, "")
    value = judgement.computed.scaleb(scale)
    if value == value.to_integral_value() and abs(value) < 10**15:
        return apa.fixed(float(value), 0) + unit
    places = _EXTRA_DIGITS - scale - int(printed.value.as_tuple().exponent)
    is_far = (
        printed.relation
        or not printed.value
        or not 0.1 < abs(judgement.computed / printed.value) < 10
    )
    digits = 4 if is_far else min(max(places + value.adjusted() + 1, 3), 15)
    if not Decimal("1e-5") <= abs(value) < 10**15:
        return f"{value:.{digits - 1}e}".replace("-", apa.MINUS) + unit
    return f"{value:,.{max(digits - 1 - value.adjusted(), 0)}f}".replace("-", apa.MINUS) + unit


def _standing_alone(figure: Figure) -> Figure:
    """Drop a note that points to tables of the report that the figure came from."""
    return replace(figure, note="") if any(s.cites for s in as_text(figure.note).spans) else figure
