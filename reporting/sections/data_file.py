"""What a reader of the Summary must know about the data file."""

from twicefit.formulas.sample.records import Sample
from twicefit.reporting.document.text import Text, join, say, series, styled


def file_remarks(sample: Sample) -> Text:
    """Name rows that were no cases, and SPSS settings that would give SPSS other results."""
    source, remarks = sample.source, []
    if source.non_cases:
        remarks.append(say("Left out of the file: {rows}.", rows=series(source.non_cases)))
    if source.spss_filter and source.spss_filter not in sample.every_column:
        remarks.append(
            say(
                "The file’s SPSS filter was not applied; to apply it, add {option}.",
                option=styled(f"--where '`{source.spss_filter}` == 1'", "code"),
            )
        )
    if source.spss_weight and source.spss_weight not in sample.columns:
        remarks.append(
            say(
                "The file’s SPSS weight was not applied; {option} gives SPSS’s coefficients, "
                "but counts each row as one case.",
                option=styled(f"--weights {source.spss_weight}", "code"),
            )
        )
    return join(remarks)
