"""What the subcommands share: the -o option, and delivering a result."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar

from cyclopts import App, Parameter

if TYPE_CHECKING:
    from twicefit.output import Output

_Result = TypeVar("_Result", bound="Output")

OutputPaths: TypeAlias = Annotated[
    tuple[Path, ...],
    Parameter(
        name=["--output", "-o"],
        help="Write a report; the ending picks html, pdf, docx, md, tex or json. Repeatable.",
        show_default=False,
    ),
]


def command(*examples: str) -> App:
    """Return a subcommand whose help ends with the examples."""
    lines = "".join(f"  twicefit {example}\n" for example in examples)
    return App(help_epilogue=f"Examples:\n{lines}", version_flags=())


def deliver(compute: Callable[[], _Result], paths: Sequence[Path]) -> _Result:
    """Compute a result with progress shown, write its reports, and print its main parts."""
    from twicefit.reporting.writers import prepare
    from twicefit.reporting.writers.terminal import progress, show

    prepare(paths)
    with progress():
        result = compute()
        result.report(*paths)
    show(result.document, written=paths)
    return result
