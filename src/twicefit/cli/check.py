"""twicefit check"""

from pathlib import Path

from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE

from .common import OutputPaths, Replace, command

app = command(
    "check paper.docx",
    "check paper.docx --against analysis.toml --comments commented.docx",
    "check paper.toml -o paper.pdf",
    "check births.json --tolerance 1e-6",
    "check births.json --update",
    "check reports/ --junit checks.xml",
)


@app.default
def check(
    paths: list[Path],
    /,
    *,
    against: tuple[Path, ...] = (),
    comments: Path | None = None,
    output: OutputPaths = (),
    replace: Replace = False,
    tolerance: float = DEFAULT_TOLERANCE,
    update: bool = False,
    junit: Path | None = None,
) -> int:
    """Find a manuscript's wrong numbers, recompute claims, or rerun a JSON report.

    Parameters
    ----------
    paths
        Manuscripts (docx, pdf, md, tex, html, xml, txt); claims and JSON reports, or their folders.
    against
        Compare the manuscripts with this analysis file or JSON report. Repeatable.
    comments
        Write a copy of the Word manuscript, with a comment at each finding, to this .docx file.
    tolerance
        The relative change that a JSON report's numbers may show.
    update
        Rewrite the JSON reports with today's values.
    junit
        Write JUnit XML to this .xml file.
    """
    from twicefit.checking.checks import check, check_junit_path
    from twicefit.checking.manuscripts import check_comments_path
    from twicefit.reporting import writers
    from twicefit.reporting.writers import terminal

    writing = writers.Writing("check", replace, (*paths, *against))
    writers.prepare(output, writing)
    if junit:
        check_junit_path(junit, writing)
    if comments:
        check_comments_path(comments, paths, (*paths, *against), output, replace=replace)
    with terminal.progress():
        checks = check(
            paths, against=against or None, tolerance=tolerance, update=update, replace=replace
        )
        checks.report(*output, replace=replace, junit=junit, comments=comments)
    terminal.show(checks.outline(), written=[*output, *filter(None, [junit, comments])])
    return 0 if checks.passed else 1
