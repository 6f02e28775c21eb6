"""Run the twicefit command in this process."""

from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from twicefit import cli

ROOT = Path(__file__).parents[2]
PENGUINS = ROOT / "reports" / "penguins" / "penguins.csv"


@dataclass
class Finished:
    status: int
    output: str
    errors: str


def run(*arguments):
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as errors:
        status = cli.run([str(argument) for argument in arguments])
    return Finished(status, output.getvalue(), errors.getvalue())
