"""The report on the NIST suite."""

import math
from collections.abc import Mapping, Sequence

from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Document, Heading, Row, Section, Table, Verdict
from twicefit.reporting.document.text import cite, say, series
from twicefit.reporting.style import apa
from twicefit.validation.nist.accuracy import PUBLISHED_TARGET, REFERENCE_TARGET, Score


def accuracy_document(scores: Sequence[Score], versions: Mapping[str, str]) -> Document:
    short = [score.dataset for score in scores if not score.meets_target]
    finding = say(
        "On NIST’s {count} reference data sets ({table}), the published values had at least "
        "{published} correct digits (target: {published_target}) and the reference engine at least "
        "{reference} (target: {reference_target}). Plain statsmodels had fewer than "
        "{published_target} on {weak}.{short}",
        count=len(scores),
        table=cite("accuracy"),
        published=_digits(min(score.published for score in scores)),
        reference=_digits(min(score.reference for score in scores)),
        published_target=PUBLISHED_TARGET,
        reference_target=REFERENCE_TARGET,
        weak=apa.counted(sum(s.plain_statsmodels < PUBLISHED_TARGET for s in scores), "set"),
        short=" The targets were missed on " + series(short) + "." if short else "",
    )
    verdict = Verdict(
        "Accuracy",
        "below target" if short else "on target",
        "bad" if short else "good",
        finding,
        key="verdict",
    )
    columns = ("Plain statsmodels", "Published", "Reference")
    table = Table(
        key="accuracy",
        title="Correct Digits on the NIST Statistical Reference Datasets",
        headings=(
            Heading("Data set"),
            Heading(say("*N*")),
            *(Heading(name, "Correct digits") for name in columns),
            Heading("Published from", align="left"),
        ),
        rows=tuple(
            Row(
                (
                    s.dataset,
                    apa.count(s.n),
                    *map(_digits, (s.plain_statsmodels, s.published, s.reference)),
                    s.published_from,
                )
            )
            for s in scores
        ),
        note=say(
            "Each entry is for the worst certified quantity: estimates, *SE*s, residual *SD*, *R*² "
            "and *F*. NIST certifies 15 digits, so an exact result scores from 14.3 to 15. Run "
            "with {versions}.",
            versions=series(f"{name} {number}" for name, number in versions.items()),
        ),
    )
    return assemble(
        "Numerical Accuracy of This Installation",
        [Section("Results", (verdict, table), key="results")],
    )


def _digits(digits: float) -> str:
    """Round down, so that a miss never reads as the target."""
    return apa.fixed(math.floor(digits * 10) / 10, 1)
