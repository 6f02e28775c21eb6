"""How often real tables are stopped with a question. `--show tuning` prints that part's."""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from real_tables import real_tables

import twicefit
from twicefit.formulas.common.questions import OpenQuestionsError

LABELS = tomllib.loads(Path(__file__).with_name("real_tables.toml").read_text())
KINDS = ("repeated", "series", "otherwise_dependent")


def questions_of(frame, formula):
    try:
        twicefit.fit(formula, frame)
    except OpenQuestionsError as error:
        return error.questions
    return ()


def main(shown):
    counts = {"tuning": Counter(), "held out": Counter()}
    for name, part, frame, formula in real_tables():
        try:
            questions = questions_of(frame, formula)
        except twicefit.InputError:
            counts[part]["refused"] += 1
            continue
        kind = next((kind for kind in KINDS if name in LABELS[kind]), "cross-section")
        of_rows = [one for one in questions if one.text.endswith("independent?")]
        of_values = [one for one in questions if one not in of_rows]
        counts[part].update(["tables", kind])
        counts[part][f"{kind} asked"] += bool(of_rows)
        counts[part]["values asked"] += bool(of_values)
        counts[part]["needless"] += bool(of_values) and name not in LABELS["doubtful"]
        if part == shown:
            for question in of_values + (of_rows if kind == "cross-section" else []):
                print(f"{name}, {formula}\n    {question.text}")
            if kind in ("repeated", "series") and not of_rows:
                print(f"{name}, {formula}\n    Not asked, though {kind}.")
    for part, count in counts.items():
        print(f"\n{part}: {count['tables']} tables, and {count['refused']} formulas refused")
        print(f"  asked about values: {count['values asked']}, needlessly: {count['needless']}")
        for kind in (*KINDS, "cross-section"):
            print(f"  asked about dependence, {kind}: {count[f'{kind} asked']} of {count[kind]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=["tuning", "held out"])
    main(parser.parse_args().show)
