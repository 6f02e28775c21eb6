"""How often real tables are stopped with a question. `--show tuning` prints that half's."""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from real_tables import real_tables

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.model.binding import bind
from twicefit.validation.crosscheck.checked_fit import CheckedFit
from twicefit.validation.questions import open_questions

LABELS = tomllib.loads(Path(__file__).with_name("real_tables.toml").read_text())
KINDS = ("repeated", "series", "otherwise_dependent")


def questions_of(frame, formula):
    table = open_table(frame)
    fit = CheckedFit.of(bind(formula, table)[-1], errors=CLASSICAL)
    return open_questions(fit, table, errors_are_settled=False)


def main(shown):
    counts = {"tuning": Counter(), "held out": Counter()}
    for name, half, _, frame, formula in real_tables():
        try:
            questions = questions_of(frame, formula)
        except InputError:
            counts[half]["refused"] += 1
            continue
        kind = next((kind for kind in KINDS if name in LABELS[kind]), "cross-section")
        of_rows = [one for one in questions if one.text.endswith("independent?")]
        of_values = [one for one in questions if one not in of_rows]
        counts[half].update(["tables", kind])
        counts[half][f"{kind} asked"] += bool(of_rows)
        counts[half]["values asked"] += bool(of_values)
        counts[half]["needless"] += bool(of_values) and name not in LABELS["doubtful"]
        if half == shown:
            for question in of_values + (of_rows if kind == "cross-section" else []):
                print(f"{name}, {formula}\n    {question.text}")
            if kind in ("repeated", "series") and not of_rows:
                print(f"{name}, {formula}\n    Not asked, though {kind}.")
    for half, count in counts.items():
        print(f"\n{half}: {count['tables']} tables, and {count['refused']} formulas refused")
        print(f"  asked about values: {count['values asked']}, needlessly: {count['needless']}")
        for kind in (*KINDS, "cross-section"):
            print(f"  asked about dependence, {kind}: {count[f'{kind} asked']} of {count[kind]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=["tuning", "held out"])
    main(parser.parse_args().show)
