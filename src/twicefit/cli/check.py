"""twicefit check"""

from pathlib import Path

from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE

from .common import OutputPaths, Replace, command

app = command(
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
    output: OutputPaths = (),
    replace: Replace = False,
    tolerance: float = DEFAULT_TOLERANCE,
    update: bool = False,
    junit: Path | None = None,
) -> int:
    """Recompute published figures, or compare a JSON report with a fresh run.

    Parameters
    ----------
    paths
        Analysis files with claims (.toml), JSON reports, or folders to search for both.
    tolerance
        The relative change that a JSON report's numbers may show.
    update
        Rewrite the JSON reports with today's values.
    junit
        Write JUnit XML to this .xml file.
    """
    from twicefit.checking.checks import check, check_junit_path
    from twicefit.reporting import writers
    from twicefit.reporting.writers import terminal

    writing = writers.Writing("check", replace, tuple(paths))
    writers.prepare(output, writing)
    if junit:
        check_junit_path(junit, writing)
    with terminal.progress():
        checks = check(paths, tolerance=tolerance, update=update, replace=replace)
        if junit:
            checks.junit(junit, replace=replace)
        checks.report(*output, replace=replace)
    terminal.show(checks.outline(), written=[*output, *filter(None, [junit])])
    return 0 if checks.passed else 1
