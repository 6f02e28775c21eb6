"""Fit a model and word its Results, without the rest of a report."""

from dataclasses import dataclass

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.findings import Findings, find
from twicefit.formulas.fit.covariance import named_errors
from twicefit.formulas.model.binding import bind
from twicefit.reporting.document.assembly import assemble, walk
from twicefit.reporting.document.blocks import Figure, Paragraph, Table
from twicefit.reporting.sections.results import fragile_findings, results_blocks, summary_lines
from twicefit.reporting.style.names import Names
from twicefit.validation.crosscheck.checked_fit import CheckedFit


@dataclass
class Results:
    fit: CheckedFit
    findings: Findings
    names: Names

    def blocks(self, kind):
        document = assemble("Results", results_blocks(self.findings, self.names))
        return {block.key: block for block in walk(document.blocks) if isinstance(block, kind)}

    def text(self, key):
        return str(self.blocks(Paragraph)[key].text)

    def cells(self, key):
        return [[str(cell) for cell in row.cells] for row in self.blocks(Table)[key].rows]

    def layers(self, key="finding"):
        return [layer for panel in self.blocks(Figure)[key].plot.panels for layer in panel.layers]

    def summary(self):
        fragile = fragile_findings(self.findings, self.names)
        return [str(line) for line in (*summary_lines(self.findings, self.names), fragile) if line]


def results(
    formula, data, *, errors="classical", level=0.95, then=(), weights=None, labels=None, **options
):
    """With clustered errors, the clusters are the column `site`."""
    cluster = "site" if errors == "cr1" else None
    models = bind(formula, open_table(data), then=then, weights=weights, cluster=cluster)
    fit = CheckedFit.of(models[-1], errors=named_errors(errors), level=level)
    findings = find([fit.refit(model) for model in models], **options)
    return Results(fit, findings, Names(columns=fit.model.sample.columns, labels=labels or {}))
