"""The manuscript check on a folder of papers: its flags, planted slips, and speed beside statcheck.

python benchmarks/manuscripts.py FOLDER

statcheck is timed, on the folder's PDF, HTML and XML files, if Rscript can load it.
"""

import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from measuring import TWICEFIT, cpu_seconds
from scipy import stats

from twicefit import InputError
from twicefit.validation.manuscripts.content import Prose
from twicefit.validation.manuscripts.judgement import judge_manuscript
from twicefit.validation.manuscripts.notation import number, plain
from twicefit.validation.manuscripts.readers import ENDINGS, read_manuscript

STATCHECK = """
for (f in commandArgs(TRUE)) {
  if (endsWith(f, ".pdf")) statcheck::checkPDF(f, messages = FALSE)
  else statcheck::checkHTML(f, messages = FALSE)
}
"""
MOST_SLIPS_A_FILE = 40


def ends(numeral):
    return np.array([numeral.value - numeral.unit / 2, numeral.value + numeral.unit / 2])


def is_apart(implied, numeral):
    low, high = ends(numeral)
    return min(implied) > high + 1e-12 or max(implied) < low - 1e-12


def exceeds_rounding(test, values):
    """Name a relation that the numbers break. This shares no arithmetic with the check."""
    value = {role: each.value for role, each in values.items()}
    if {"estimate", "se", "statistic"} <= value.keys() and test in ("t", "z"):
        sizes = np.maximum(abs(value["estimate"]) + ends(values["estimate"]) - value["estimate"], 0)
        ratios = [b / se for b, se in product(sizes, np.maximum(ends(values["se"]), 1e-300))]
        if is_apart(ratios, replace(values["statistic"], value=abs(value["statistic"]))):
            return "t from b and SE"
    for role in value.keys() & {"ratio", "estimate"}:
        is_alone = len(value.keys() & {"ratio", "estimate", "beta"}) == 1 and "low" in value
        if is_alone and is_apart([*ends(values["low"]), *ends(values["high"])], values[role]):
            return "estimate inside its interval"
    if {"statistic", "p"} <= value.keys():
        size = np.maximum(ends(replace(values["statistic"], value=abs(value["statistic"]))), 0)
        df = value.get("df")
        implied = None
        if test == "z":
            implied = 2 * stats.norm.sf(size)
        elif test == "t" and df:
            implied = 2 * stats.t.sf(size, df)
        elif test == "chi2" and df:
            implied = stats.chi2.sf(size, df)
        elif test == "F" and df and "df_error" in value:
            implied = stats.f.sf(size, df, value["df_error"])
        if implied is not None and is_apart(implied, values["p"]):
            return "p from its statistic"
    return None


def retyped(parts, result, old, new):
    index, offset = result.position
    part, alone = parts[index], re.compile(rf"(?<![\d.]){re.escape(old)}(?!\d)")
    if isinstance(part, Prose):
        text = part.text[:offset] + alone.sub(new, plain(part.text[offset:]), count=1)
        part = replace(part, text=text)
    else:
        rows = list(part.rows)
        cells = alone.sub(new, "\0".join(map(plain, rows[offset].cells)), count=1).split("\0")
        rows[offset] = replace(rows[offset], cells=tuple(cells))
        part = replace(part, rows=tuple(rows))
    return [*parts[:index], part, *parts[index + 1 :]]


def planted(parts, judged, generator):
    """Change one digit of a right result, and yield what that breaks and what was said of it."""
    right = [each.printed for each in judged if each.status == "agrees"]
    for result in generator.sample(right, min(len(right), MOST_SLIPS_A_FILE)):
        values = {role: each for role, each in result.values.items() if each.relation == "="}
        texts = [each.text for each in values.values()]
        for role in sorted(values.keys() & {"estimate", "ratio", "se", "statistic", "p"}):
            old = values[role].text
            if texts.count(old) > 1 or not re.fullmatch(r"-?\d*\.\d+", old):
                continue
            at = generator.choice([n for n, character in enumerate(old) if character.isdigit()])
            new = f"{old[:at]}{(int(old[at]) + generator.randint(1, 9)) % 10}{old[at + 1 :]}"
            if relation := exceeds_rounding(result.test, values | {role: number(new)}):
                after = judge_manuscript(retyped(parts, result, old, new))
                there = [each for each in after if each.printed.position == result.position]
                is_flagged = any(each.fails for each in there)
                is_noted = any(each.doubted for each in there)
                yield relation, "flagged" if is_flagged else "noted" if is_noted else "missed"


def race(files):
    if subprocess.run(["Rscript", "-e", "library(statcheck)"], capture_output=True).returncode:
        return
    pdfs = [file for file in files if file.suffix == ".pdf"]
    marked = [file for file in files if file.suffix in (".html", ".xml")]
    groups = {"one PDF": pdfs[:1], "PDF": pdfs, "XML": marked, "all": pdfs + marked}
    for name, group in groups.items():
        if not group:
            continue
        commands = [TWICEFIT, "check", *group], ["Rscript", "-e", STATCHECK, *group]
        rounds = [list(map(cpu_seconds, commands)) for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name}, {len(group)} files: {ours:.2f} s, statcheck {theirs:.2f} s of CPU")


def main(folder):
    files = sorted(file for file in Path(folder).iterdir() if file.suffix in ENDINGS)
    counts, slips, generator = Counter(), Counter(), random.Random(1)
    for file in files:
        try:
            _, parts = read_manuscript(file)
            judged = judge_manuscript(parts)
        except InputError:
            continue
        counts.update(each.status for each in judged)
        slips.update(planted(parts, judged, generator))
    print(f"{len(files)} files: {dict(counts)}")
    for (relation, outcome), count in sorted(slips.items()):
        print(f"Planted in {relation}: {count} {outcome}")
    race(files)


if __name__ == "__main__":
    main(sys.argv[1])
