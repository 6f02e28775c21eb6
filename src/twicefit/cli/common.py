"""What the subcommands share: the options -o and --replace, and delivering a result."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar

from cyclopts import App, Parameter

from twicefit.formulas.common.locations import located

if TYPE_CHECKING:
    from twicefit.output import Output

_Result = TypeVar("_Result", bound="Output")

OutputPaths: TypeAlias = Annotated[
    tuple[Path, ...],
    Parameter(
        name=["--output", "-o"],
        help="Write a report; the ending picks html, pdf, docx, md, tex or json. Repeatable.",
    ),
]
Replace: TypeAlias = Annotated[
    bool, Parameter(help="Write over a file that is not twicefit's own unedited report.")
]


def command(*examples: str, name: str | None = None) -> App:
    """Return a subcommand whose help ends with the examples."""
    lines = "".join(f"  twicefit {example}\n" for example in examples)
    return App(name, help_epilogue=f"Examples:\n{lines}", version_flags=())


def deliver(
    compute: Callable[[], _Result],
    paths: Sequence[Path],
    kind: str,
    replace: bool,
    inputs: Sequence[str | Path | None] = (),
) -> _Result:
    """Compute a result with progress shown, write its reports, and print its main parts."""
    from twicefit.reporting.writers import Writing, prepare
    from twicefit.reporting.writers.terminal import progress, show

    prepare(paths, Writing(kind, replace, tuple(map(located, filter(None, inputs)))))
    with progress():
        result = compute()
        result.report(*paths, replace=replace)
    show(result.document, written=paths)
    return result
