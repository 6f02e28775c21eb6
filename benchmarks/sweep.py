"""Write reports of every kind, with random options, on R's example tables.

    python benchmarks/sweep.py [--first 0] [--count 1000]

A refusal is fine, and a question gets its first answer. The exit status is 1 if there was a
traceback, a false alarm of the cross-check, or a stray "nan" in the text.
"""

import argparse
import re
import sys
import traceback
import zlib
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
from real_tables import real_tables

import twicefit
from twicefit.formulas.common.questions import OpenQuestionsError

MOST_ROWS = 1500
KINDS = ("plain", "product", "curve", "steps", "logistic", "panel", "clusters", "mediation")
OPTIONS = {
    "se": ["classical", "hc0", "hc2", "hc3", "hac"],
    "style": ["paper", "course"],
    "level": [0.9, 0.99],
    "term_tests": [1, 3],
    "contrasts": ["holm"],
    "probes": ["sd"],
    "decimals": [2, 4],
    "ordered": [True],
    "bootstrap": [100],
    "permute": [99],
}
STRAY = re.compile(r"\b(nan|inf)\b|\bNone\b(?! (of|was|were|had))|[{}]|\(\s*\)|\.\.(?!\.)| , ")


def analysis_of(frame, formula, random):
    outcome, *predictors = re.findall("`([^`]+)`", formula)
    terms = [f"`{name}`" for name in predictors] or ["1"]
    numeric = [name for name in predictors if pd.api.types.is_numeric_dtype(frame[name])]
    spare = frame.drop(columns=[outcome, *predictors]).nunique()
    groups = [name for name in spare.index[spare.between(4, len(frame) / 3)] if "`" not in name]
    options = {k: v[random.integers(len(v))] for k, v in OPTIONS.items() if random.random() < 0.1}
    kind = random.choice(KINDS)
    if kind == "product":
        formula = f"`{outcome}` ~ " + " * ".join(terms[: random.integers(2, 4)])
    elif kind == "curve" and numeric:
        formula += f" + I(`{numeric[0]}`^2)"
    elif kind == "steps" and len(terms) > 1:
        formula, options["then"] = f"`{outcome}` ~ {terms[0]}", terms[1:]
    elif kind == "logistic":
        formula = f"I(`{outcome}` > {frame[outcome].median():f}) ~ " + " + ".join(terms)
        options["family"] = "binomial"
    elif kind in ("panel", "clusters") and groups:
        if kind == "panel":
            formula += " | " + " + ".join(f"`{name}`" for name in groups[: random.integers(1, 3)])
        if kind == "clusters" or random.random() < 0.6:
            options["cluster"] = groups[: 1 + (random.random() < 0.2)]
    elif kind == "mediation" and numeric and numeric[-1] != predictors[0]:
        options |= {"focal": predictors[0], "mediator": f"`{numeric[-1]}`", "bootstrap": 200}
    return formula, options


def report_text(frame, formula, options):
    for _ in range(3):
        try:
            result = twicefit.fit(formula, frame, **options)
        except OpenQuestionsError as asked:
            for question in asked.questions:
                options |= question.choices[0].options
            continue
        result.to_dict()
        contents = result.contents()
        tables = [result.table(key).markdown() for key in contents["table"]]
        sections = [result.apa(key) for key in contents["apa"] if key != "reproduction"]
        return "\n".join([*sections, *tables])
    return ""


def outcome_of(name, frame, formula):
    frame = frame.head(MOST_ROWS)
    formula, options = analysis_of(frame, formula, np.random.default_rng(zlib.crc32(name.encode())))
    try:
        text = report_text(frame, formula, options)
    except twicefit.InputError:
        return "refused"
    except Exception as error:
        print(name, formula, options, traceback.format_exc(limit=-2), sep="\n", flush=True)
        return "false alarm" if isinstance(error, twicefit.CrossCheckError) else "traceback"
    stray = STRAY.search(text)
    if stray and stray[0] not in frame.to_csv():
        around = text[max(stray.start() - 70, 0) : stray.end() + 30]
        print(name, formula, options, repr(around), sep="\n", end="\n\n", flush=True)
        return "stray text"
    return "reported"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    arguments = parser.parse_args()
    tables = islice(real_tables(), arguments.first, arguments.first + arguments.count)
    counts = Counter(outcome_of(name, frame, formula) for name, _, frame, formula in tables)
    print(dict(counts))
    sys.exit(int(bool(counts.keys() - {"reported", "refused"})))
