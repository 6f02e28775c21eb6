"""The report on a run of checks."""

from collections.abc import Mapping, Sequence

from twicefit.reporting.document.assembly import assemble, in_brief, with_prefix
from twicefit.reporting.document.blocks import Block, Document, Figure, Paragraph, Section, Verdict
from twicefit.reporting.document.text import say, series
from twicefit.reporting.style import apa
from twicefit.reporting.writers import fragment
from twicefit.validation.outcomes import CheckOutcome, ClaimsOutcome, ManuscriptOutcome

from . import claims, manuscripts, snapshots

_MOST_LISTED = 40
"""Up to this many figures, the terminal shows them all; beyond it, only tables with a failure."""


def check_report(
    outcomes: Sequence[CheckOutcome],
    skipped: Sequence[str] = (),
    figures: Mapping[str, Sequence[Sequence[Figure]]] = {},
    *,
    is_brief: bool = False,
) -> Document:
    """`skipped` are analysis files without claims; `figures` are by file, then by source."""
    published = [outcome for outcome in outcomes if isinstance(outcome, ClaimsOutcome)]
    is_short = sum(outcome.counts.total() for outcome in published) <= _MOST_LISTED
    verdicts: list[Block] = []
    details: list[Block] = []
    brief: list[str] = []
    for number, outcome in enumerate(outcomes, 1):
        verdicts.append(verdict(outcome, f"verdict{number}"))
        if isinstance(outcome, ClaimsOutcome):
            own = claims.claims_blocks(outcome, figures.get(outcome.file, ()))
            blocks = [with_prefix(block, f"{number}.") for block in own]
            section = Section(outcome.title or outcome.file, tuple(blocks))
            details += blocks if len(outcomes) == 1 else [section]
            brief += [
                f"{number}.{position}"
                for position, judged in enumerate(outcome.sources)
                if is_short or any(judgement.fails for judgement in judged.judgements)
            ]
        elif isinstance(outcome, ManuscriptOutcome):
            blocks = [
                with_prefix(b, f"{number}.") for b in manuscripts.blocks(outcome, is_brief=is_brief)
            ]
            details += blocks if len(outcomes) == 1 else [Section(outcome.file, tuple(blocks))]
            brief.append(f"{number}.{manuscripts.FINDINGS}")
        elif table := snapshots.changes_table(outcome, f"{number}.changes"):
            details.append(table)
            brief.append(table.key)
    if skipped:
        text = say("These files have no claims, and were not run: {files}.", files=series(skipped))
        verdicts.append(Paragraph(text, role="aside"))
    if len(outcomes) > 1:
        failed, total = sum(outcome.fails for outcome in outcomes), apa.count(len(outcomes))
        tally = (
            f"{apa.count(failed)} of {total} checks failed."
            if failed
            else f"All {total} checks passed."
        )
        verdicts.append(Paragraph(tally))
    title = published[0].title if len(outcomes) == len(published) == 1 else None
    if all(isinstance(outcome, ManuscriptOutcome) for outcome in outcomes):
        title = "Check of Reported Statistics"
    return assemble(
        title or "Check of Recorded Results",
        [Section("Summary", tuple(verdicts), key="results"), *details],
        brief=(*brief, "results"),
    )


def verdict(outcome: CheckOutcome, key: str = "") -> Verdict:
    if isinstance(outcome, ClaimsOutcome):
        return claims.verdict(outcome, key)
    if isinstance(outcome, ManuscriptOutcome):
        return manuscripts.verdict(outcome, key)
    return snapshots.verdict(outcome, key)


def brief_text(document: Document) -> str:
    """Return what the terminal would show."""
    return fragment(in_brief(document), "text")
