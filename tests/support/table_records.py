"""Tie each cell of a report's tables to the JSON record and field that it stands for."""

import re
from itertools import groupby

from support.read_back import holds

_COLUMNS = {
    "b|Estimate|Predicted .*": "estimate",
    "Difference.*|Slope": "change",
    r"M( \(.*)?": "observed_mean mean estimate",
    r"Adjusted M( \(.*)?|Geometric mean.*": "geometric_mean estimate",
    "SE": "change_std_error std_error",
    "LL": "change_low geometric_low conf_low",
    "UL": "change_high geometric_high conf_high",
    "LL'": "pred_low",
    "UL'": "pred_high",
    r"t(\([\d.]+\))?|Δ?F|Test": "statistic",
    "(Adjusted )?p": "p_value",
    "p'": "resampled_p",
    "β": "beta",
    "SS": "sum_sq",
    "MS": "mean_sq",
    "R²": "r_squared",
    "Adjusted R²": "adj_r_squared",
    "ΔR²": "delta_r_squared",
    "sr²": "sr_squared",
    "ηp²": "partial_eta_squared",
    "f²": "f_squared",
    "SD": "observed_sd sd",
    "Minimum": "min",
    "Maximum": "max",
    "As extreme": "extreme_count",
    "MC SE": "mc_error",
    "Classical|HC\\d|Cluster-robust": "theory",
    "Percentile": "conf",
    "SE method": "normal",
    "BCa": "bca",
}


def strays_in_tables(report):
    """Hold each cell to its own field of its own record."""
    for key, rows in report.tables.items():
        if key in ("descriptives", "overall", "correlations"):
            yield from _strays_in_overview(report, key, rows)
            continue
        labels = [] if key == "steps" else _stubs(key, rows)
        filled = [row for row in rows if len(row) > 1]
        for row, record in zip(filled, _records_of(report, key, filled), strict=True):
            for heading, cell in list(row.items())[key != "bootstrap_intervals" :]:
                if heading in labels:
                    continue
                names = [f for h, f in _COLUMNS.items() if re.fullmatch(h, heading)]
                field = next(f for f in [heading, *" ".join(names).split()] if f in record)
                if not holds(record[field], cell.split(" = ")[-1].split(", ")[0].strip("()%")):
                    yield f"{key}, {heading}: {cell} for {record[field]}"


def _strays_in_overview(report, key, rows):
    """A row's cells are those of one record, or of one record for each group."""
    json, is_by_group = report.numbers, key == "descriptives" and "overall" in report.tables
    records = json["by_group"] if is_by_group else json["descriptives"] + json["counts"]
    records = [each | {"%": 100 * each.get("share", 0)} for each in records]
    r = {frozenset(each["pair"].split(", ")): each["r"] for each in json["correlations"]}
    fields = {"M": "mean", "SD": "sd", "Minimum": "min", "Maximum": "max", "n": "n", "%": "%"}
    numbered = []
    for row in rows:
        if row.get("M") == "n":
            fields |= {"M": "n", "SD": "%"}
            continue
        for primes in {heading.count("'") for heading in row}:
            cells = {f: row[h + "'" * primes] for h, f in fields.items() if h + "'" * primes in row}
            found = [
                x for x in records if all(holds(x.get(f), c.rstrip("%")) for f, c in cells.items())
            ]
            if not found:
                yield f"{key}: {row}"
        if found and "variable" in found[0] and not row["Variable"].startswith("Original"):
            numbered.append(found[0]["variable"] if cells else None)
            for heading, cell in row.items():
                if re.match(r"\d|r with", heading) and cell != "—" and cells:
                    other = numbered[int(heading) - 1 if heading.isdigit() else 0]
                    if not holds(r.get(frozenset([other, numbered[-1]])), cell):
                        yield f"{key}, {heading}: {cell}"


def _stubs(key, rows):
    """Return the headings of the columns that hold no result."""
    headings = list(max(rows, key=len))
    if key == "bootstrap_intervals":
        return ["Predictor", "Limit"]
    first = r"n|b|Difference.*|Slope|df|Predicted .*"
    has_several = key.startswith(("means", "slopes", "predictions"))
    return headings[: has_several and [bool(re.fullmatch(first, h)) for h in headings].index(True)]


def _as_shown(records):
    """The JSON has a factor's levels as they are coded; tables put "none" first, "other" last."""

    def place(record):
        level = record.get("level") or record["term"].partition("[")[2].rstrip("]")
        return {"none": -1, "other": 1}.get(level, 0)

    factors = groupby(records, lambda each: each.get("variable") or each["term"].partition("[")[0])
    return [each for _, own in factors for each in sorted(own, key=place)]


def _records_of(report, key, rows):
    json, (kind, _, topic) = report.numbers, key.partition(": ")
    if kind == "coefficients":
        betas = [{"beta": size["beta"]} for size in json["effect_sizes"]]
        last = [row | beta for row, beta in zip(json["coefficients"], betas, strict=True)]
        earlier = json["step_coefficients"]
        steps, estimates = iter(json["steps"]), iter(_as_shown(earlier + last))
        return [next(steps if "R²" in row else estimates) for row in rows]
    if kind == "groups":
        shares = [{"%": 100 * each["share"], "%'": 100 * each["mean"]} for each in json[kind]]
        return _as_shown(each | share for each, share in zip(json[kind], shares, strict=True))
    if kind == "anova":
        test = {"statistic": json["fit"]["f_statistic"], "p_value": json["fit"]["p_value"]}
        return [each | test for each in json["anova"]]
    if kind == "terms" and len(rows) > len(json[kind]):
        return [*json[kind], json["anova"][-2]]
    if kind == "sensitivity":
        findings = dict.fromkeys(each["finding"] for each in json[kind])
        return [_retests([r for r in json[kind] if r["finding"] == name]) for name in findings]
    if kind == "permutation_tests":
        return [
            row
            | {"p_value": row["theory_p_value"], "resampled_p": row["p_value"]}
            | {
                "mc_error": row["p_value_mc_error"],
                "df": row["df" if row["df"] > 1 else "df_error"],
            }
            for row in json["permutation"]
        ]
    if kind == "bootstrap_intervals":
        return [
            row
            | {name: row[f"{name}_{end}"] for name in ("conf", "normal", "bca")}
            | {"b (SE)": row["estimate" if end == "low" else "std_error"]}
            | {"theory": row[f"theory_conf_{end}"], "mc_error": row[f"conf_{end}_mc_error"]}
            for row in json["bootstrap"]
            for end in ("low", "high")
        ]
    if kind == "predictions":
        return [
            row | {k.removesuffix("_unlogged"): v for k, v in row.items() if "_unlogged" in k}
            for row in json[kind]
        ]
    if topic:
        listed = json[{"means": "adjusted_means", "slopes": "simple_slopes"}.get(kind, kind)]
        parts = topic.split(":")
        listed = [each for each in listed if all(part in each["term"] for part in parts)]
        if kind == "means":
            return _by_first([e for e in listed if e["term"].count("=") == len(parts)], parts[0])
        return listed[: len(rows)]  # The moderator's own slope follows, and is only in the text.
    return json[kind]


def _by_first(means, factor):
    """A table of cells leads with the term's first factor, whichever the JSON varies first."""
    found = [re.search(rf"\b{re.escape(factor)} ?=[^,]*", each["term"]) for each in means]
    levels = [each and each[0] for each in found]
    return [means[i] for i in sorted(range(len(means)), key=lambda i: levels.index(levels[i]))]


def _retests(retests):
    cells = {"b": retests[0]["estimate"]}
    for each in retests:
        name = {
            "classical": "Classical",
            "cr1": "Clustered",
            "hac": "Newey–West",
            "stretches": "Blocked",
        }.get(each["analysis"])
        if each["analysis"] in ("without", "flagged"):
            again = "'" if "p" in cells else ""
            cells |= {f"b'{again}": each["estimate"], f"p{again}": each["p_value"]}
        else:
            cells[f"{name or each['analysis'].upper()} p"] = each["p_value"]
    return cells
