"""The twicefit command: subcommands, and what becomes of their errors."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from twicefit import __version__
from twicefit.formulas.common.errors import InputError, TwicefitError

if TYPE_CHECKING:
    from cyclopts import App

CHECK_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

_COMMANDS = {
    "report": "Fit a model, cross-check it and write an APA report.",
    "app": "Open a page in the browser that leads from a data file to a report.",
    "check": "Check a manuscript's statistics, published figures, or a stored JSON report.",
    "accuracy": "Measure this installation on the NIST reference data sets.",
    "summary": "Test and report from printed statistics, without the data.",
    "power": "Solve for power, sample size or the smallest detectable effect.",
    "simulate": "Simulate the sampling distribution of a regression line.",
    "dist": "Look up t, F and normal tails and quantiles.",
}

_EXAMPLES = """\
Examples:
  twicefit report births.csv "weight ~ mage + habit" -o births.docx
  twicefit app
  twicefit check paper.docx
  twicefit report --help
"""


def _shown_default(default: object) -> str | None:
    """Spare the help the defaults that only mean that an option was not given."""
    is_unset = default is None or default is False or default in ((), {})
    return None if is_unset else str(default)


def _app() -> "App":
    from cyclopts import App, Parameter

    app = App(
        name="twicefit",
        version=__version__,
        help="Regressions fitted twice, cross-checked, and written up in APA 7 style.",
        help_epilogue=_EXAMPLES,
        help_format="plaintext",
        default_parameter=Parameter(
            negative=(), allow_leading_hyphen=False, show_default=_shown_default
        ),
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for order, (name, summary) in enumerate(_COMMANDS.items()):
        app.command(f"twicefit.cli.{name}:app", name=name, help=summary, sort_key=order)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run the command and return its exit status."""
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)


def _dispatch(arguments: Sequence[str]) -> int:
    # Loading cyclopts takes long enough for Ctrl+C to fall in it, so it happens inside `run`.
    from cyclopts import CycloptsError, UnusedCliTokensError

    try:
        return _app()(arguments, exit_on_error=False, print_error=False) or 0
    except UnusedCliTokensError:
        return _fail(
            "There are more words than the command takes. Put a formula, and any other value that "
            'holds a space, in quotation marks: "y ~ x + z". See --help.',
            BAD_INPUT,
        )
    except CycloptsError as error:
        return _fail(f"{error} See --help.", BAD_INPUT)
    except TwicefitError as error:
        return _fail(str(error), BAD_INPUT if isinstance(error, InputError) else CHECK_FAILED)
    except MemoryError:
        return _fail("Out of memory. Use fewer rows or terms, or close other programs.", BAD_INPUT)


def main() -> None:
    # The work runs on one BLAS thread, so starting a pool of them would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte of address space, which a memory cap counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports make objects by the million and next to no garbage.
    gc.set_threshold(500_000)
    # Threads that read and fit in short native calls should not wait 5 ms to begin each.
    sys.setswitchinterval(0.0002)
    if isinstance(sys.stdout, io.TextIOWrapper):  # The help has symbols that ASCII lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # The first to be registered is the last to run.
    statuses.append(run(sys.argv[1:]))
    # The exit waits for threads, and a second Ctrl+C then should end it without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(statuses[0])


def _leave(statuses: list[int]) -> None:
    """End without freeing every object in turn, which takes a tenth of a second."""
    if statuses:  # A crash leaves in the usual way.
        for stream in (sys.stdout, sys.stderr):
            if stream and not stream.closed:
                stream.flush()
        os._exit(statuses[0])


def _fail(message: str, status: int) -> int:
    from twicefit.reporting.writers.terminal import tell

    tell(message)
    return status
