"""The few words that writers add, kept here so that every format has the same ones."""

from twicefit.reporting.document.blocks import Figure, Paragraph, Table, Verdict
from twicefit.reporting.document.text import Text, Words, as_text, join, say, styled
from twicefit.reporting.drawing.reduction import DENSITY_NOTE, shows_density


def label(block: Table | Figure, *, continued: bool = False) -> Text:
    name = styled(block.label, "bold")
    return name + " (continued)" if continued else name


def title(block: Table | Figure) -> Text:
    return styled(block.title, "italic")


def notes(block: Table | Figure) -> list[Words]:
    is_dense = isinstance(block, Figure) and shows_density(block.plot)
    general = join([block.note, DENSITY_NOTE if is_dense else ""])
    specific = [note for note in block.specific_notes if note]
    return [say("*Note.* {note}", note=general), *specific] if general else specific


def lead(verdict: Verdict) -> Text:
    return styled(f"{verdict.subject}: {verdict.verdict}.", "bold")


def prose(block: Paragraph | Verdict) -> Text:
    return join([lead(block), block.text]) if isinstance(block, Verdict) else as_text(block.text)
