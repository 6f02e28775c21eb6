"""Time a study of ten models against ten runs of one model each, through the command.

python benchmarks/study.py [ROWS ...]

Times are of the processor, over whole processes. Both ways write papers in HTML.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import TWICEFIT, cpu_seconds, table, write_csv

TERMS = [*(f"x{j}" for j in range(1, 9)), "g", "w"]
FORMULAS = ["y ~ " + " + ".join(TERMS[:size]) for size in range(1, len(TERMS) + 1)]
STUDY = 'format = 2\ndata = "rows.csv"\n' + "".join(
    f'[models.m{number}]\nformula = "{formula}"\n' for number, formula in enumerate(FORMULAS, 1)
)


def processor_seconds(*words):
    command = [TWICEFIT, "report", *words, "--style", "paper", "-o", "paper.html"]
    seconds = cpu_seconds(command, check=True)
    Path("paper.html").unlink()
    return seconds


def main(sizes):
    print("| Rows | Study, s | Ten runs, s | Ratio |\n|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("study.toml").write_text(STUDY)
        for rows in sizes:
            write_csv(table(rows), "rows.csv")
            apart = sum(processor_seconds("rows.csv", formula) for formula in FORMULAS)
            study = processor_seconds("study.toml")
            print(f"| {rows:,} | {study:.1f} | {apart:.1f} | {apart / study:.1f} |", flush=True)
        os.chdir(Path(__file__).parent)


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [100_000])
