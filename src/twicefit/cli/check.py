"""twicefit check"""

from pathlib import Path

from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE

from .common import OutputPaths, command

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

    writers.prepare(output)
    if junit:
        check_junit_path(junit)
    with terminal.progress():
        checks = check(paths, tolerance=tolerance, update=update)
        if junit:
            checks.junit(junit)
        checks.report(*output)
    terminal.show(checks.outline(), written=[*output, *filter(None, [junit])])
    return 0 if checks.passed else 1
