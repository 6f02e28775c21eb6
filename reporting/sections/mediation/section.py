"""The subsection of the Results on a mediation."""

from twicefit.formulas.resampling.indirect import Mediation
from twicefit.reporting.document.blocks import Block, Paragraph, Section
from twicefit.reporting.document.text import cite, join, say
from twicefit.reporting.style.names import Names

from .design import assumptions, design, links
from .diagram import path_diagram
from .effects import effect_sentences
from .table import path_table
from .wording import PathWording


def mediation_section(mediation: Mediation, names: Names) -> Section:
    words = PathWording(mediation, names)
    table, figure = path_table(words), path_diagram(words)
    where = say("The paths are in {table}", table=cite(table.key))
    where += say(" and {figure}.", figure=cite(figure.key)) if figure else "."
    blocks: list[Block | None] = [
        Paragraph(join([design(words), where, links(words)]), key="mediation_design"),
        Paragraph(effect_sentences(words), key="mediation_effects"),
        Paragraph(assumptions(words), key="mediation_assumptions"),
        table,
        figure,
    ]
    title = "Moderated Mediation" if words.found.moderator else "Mediation"
    return Section(title, tuple(filter(None, blocks)), key="mediation")
