"""Checks on a report that was read back. Each yields what it finds wrong."""

import math
import re

from scipy import stats

from support.read_back import NUMBER, SHOWN, bounds, holds, records, rounds_to, value

P = rf"\bp (?P<p>[=<>] {NUMBER})"
TEST = rf"(?P<kind>t|F|χ²)\((?P<df>[\d.]+(?:, [\d.]+)?)\) = (?P<statistic>{NUMBER}), {P}"
INTERVAL = rf"\[(?P<low>{NUMBER}|−∞)%?, (?P<high>{NUMBER}|∞)%?\]"
_TAILS = {"t": lambda t, df: 2 * stats.t.sf(t, df), "F": stats.f.sf, "χ²": stats.chi2.sf}
_VERDICT = (
    r"(?P<no>(?:not|no longer|no) (?:\w+ )?|non)?(?:significant|rejected)"
    r"|was associated with|(?:higher|lower) (?:for|in) .* than"
)
_BANNED = (
    r"(?i:(?<!main )effects? (of|on)|(?<!with )\b(in|de)creas(e(?! in | of )|es|ed|ing)\b|leads? to"
    r"|impact|marginally|substantial|\bweak\b|no (relationship|effect)|accept"
    r"|assumptions? (is|are|was|were) met|\bprove[sdn]\b|(table|figure) (above|below)"
    r"|(?<!significant )main effect(?!s? (was|were) (not )?significant)|\bns\b"
    r"|\bnan\b|\binf\b)|[a-z,=] None\b|\d[eE][-+−]?\d"
    r"|\[(?P<end>[^],]+), (?P=end)\]|−0?\.0+(?!\d)|(?<![\w)])-\.?\d|p = [01]?\.000|[{}]"
    r"|\b(?:p|R²|r) [=<>] −?0\."
    r"|  | [,;]| \.(?!\d)|\.\.|,,|\) \((?!see|p |\d|gener)|\b(?P<word>[a-z]{2,}) (?P=word)\b(?!\.)"
)


def _p_range(kind, statistic, dfs):
    low, high = sorted(map(abs, bounds(statistic)))
    least, most = ([df + step * bool(df % 1) for df in dfs] for step in (-0.005, 0.005))
    return _TAILS[kind](high, *most), _TAILS[kind](low if value(statistic) else 0, *least)


def _overlaps(possible, printed):
    low, high = bounds(printed)
    return possible[0] <= high and low <= possible[1]


def _table_tests(report):
    """Yield each row's test as (table, row, kind, statistic, dfs), from what is printed."""
    notes = " ".join(text for key, text in report.prose if key == "note")
    step_dfs = dict(re.findall(r"(Step \d+): (?:robust )?F\(\d+, (\d+)\)", notes))
    for key, rows in report.tables.items():
        step = None
        for row in rows:
            step = row["Predictor"] if row.get("Predictor") in step_dfs else step
            for heading, cell in row.items():
                found = re.fullmatch(r"(t|Δ?F)(?:\(([\d.]+)\))?", heading)
                if not found or cell == "—":
                    continue
                dfs = found[2] or row.get("df") or step_dfs[step]
                if key in ("anova", "terms") and ", " not in dfs:
                    stated = re.search(r"[Ee]rror df = (\d+(?:\.\d+)?)", notes)
                    dfs += ", " + (stated[1] if stated else report.tables["anova"][-2]["df"])
                yield key, row, found[1][-1], cell, [float(df) for df in dfs.split(", ")]


def p_values_that_do_not_follow(report):
    cells = [f"{row['Test']}, p {_related(row['p'])} {row['Alternative hypothesis']}"
             for row in report.tables.get("tests", [])]  # fmt: skip
    for sentence in (*report.sentences(), *cells):
        for test in re.finditer(TEST, sentence):
            dfs = [float(df) for df in test["df"].split(", ")]
            low, high = _p_range(test["kind"], test["statistic"], dfs)
            sided = re.search(r"one-sided test.* (less|greater) than", sentence)
            if sided := sided or (sentence in cells and re.search(r"([<>]) \S+$", sentence)):
                agrees = (sided[1] in ("less", "<")) == (value(test["statistic"]) < 0)
                low, high = (low / 2, high / 2) if agrees else (1 - high / 2, 1 - low / 2)
            if not _overlaps((low, high), test["p"]):
                yield test[0]
    for key, row, kind, statistic, dfs in _table_tests(report):
        possible = _p_range(kind, statistic, dfs)
        if "Adjusted p" in row:
            possible = _adjusted(report, report.tables[key], statistic, dfs[0])
        if not _overlaps(possible, row.get("Adjusted p") or row["p"]):
            yield f"{key}: {row}"


def _related(p):
    return p if p[0] in "<>" else f"= {p}"


def _adjusted(report, rows, statistic, df):
    if report.numbers["contrasts"][0]["adjustment"] == "tukey":
        groups = math.ceil(math.sqrt(2 * len(rows)))
        ends = sorted((abs(end) * math.sqrt(2) for end in bounds(statistic)), reverse=True)
        return stats.studentized_range.sf(ends, groups, df)
    sizes = sorted((row[f"t({df:g})"] for row in rows), key=lambda t: -abs(value(t)))
    steps = [[(len(rows) - i) * p for p in _p_range("t", t, [df])] for i, t in enumerate(sizes)]
    return [min(1, max(end)) for end in zip(*steps[: sizes.index(statistic) + 1], strict=True)]


def contradictions(report):
    """Find words, p values and intervals that disagree about significance."""
    for sentence in report.sentences():
        verdicts = list(re.finditer(_VERDICT, sentence))
        for verdict, after in zip(verdicts, [*verdicts[1:], None], strict=False):
            clause, claimed = sentence[verdict.end() : after and after.start()], not verdict["no"]
            p, interval = re.search(P, clause), re.search("CI " + INTERVAL, clause)
            if p and (value(p["p"]) < report.alpha) != claimed:
                yield sentence
            null = re.match(rf"(?:ly)? (?:from|less than|greater than) ({NUMBER}),", clause)
            if interval and _excludes(interval, value(null[1]) if null else 0) != claimed:
                yield sentence
        for found in re.finditer(rf"CI {INTERVAL}, (?:[\w ]+ = {NUMBER}, )?{TEST}", sentence):
            is_stated = re.search(r"(from|less than|greater than) −?\d", sentence)
            if not is_stated and _excludes(found) != (value(found["p"]) < report.alpha):
                yield sentence
    is_holm = any(each["adjustment"] == "holm" for each in report.numbers["contrasts"])
    for key, row, kind, _, _ in _table_tests(report):
        if kind == "t" and "LL" in row and not (is_holm and "Adjusted p" in row):
            p = value(row.get("Adjusted p") or row["p"])
            if _excludes({"low": row["LL"], "high": row["UL"]}) != (p < report.alpha):
                yield f"{key}: {row}"


def _excludes(interval, null=0):
    low, high = interval["low"], interval["high"]
    return ("∞" not in low and value(low) > null) or ("∞" not in high and value(high) < null)


def bad_style(report):
    cells = [cell for rows in report.tables.values() for row in rows for cell in row.values()]
    for text in (*(text for _, text in report.prose), *cells):
        if found := re.search(_BANNED, text):
            yield f"{found[0]!r} in {text}"
        # A function call, as in log(x + 1), is a name.
        if re.search(r"\([^)]*\(", re.sub(r"[a-zI\d]\((?:[^()]|\([^()]*\))*\)", "", text)):
            yield f"nested parentheses in {text}"


def strays_in_prose(report):
    """Find numbers that no JSON value rounds to. Those of one test must share a record."""
    found = list(records(report.numbers))
    pool = [x for r in found for v in r.values() for x in (v if isinstance(v, list) else [v])]
    pool = {abs(x) for x in pool if isinstance(x, int | float)}
    pool |= {report.alpha, *(len(rows) for rows in report.tables.values())}
    whole = rf"(?:b = (?P<b>{NUMBER}), )?(?:SE = (?P<se>{NUMBER}), [\d.]+% CI {INTERVAL}, )?{TEST}"
    for sentence in report.sentences():
        for test in re.finditer(whole, sentence):
            # Without its b, a difference that the words call lower has its t unsigned too.
            signs = (1, -1) if " lower " in sentence and not test["b"] else (1,)
            if not any(_is_test(_signed(r, sign), test) for r in found for sign in signs):
                yield test[0]
        for interval in re.finditer(INTERVAL, sentence):
            if not any(_is_interval(record, interval) for record in found):
                yield interval[0]
        for symbol, shown in re.findall(rf"(β|sr²|R²|η²|N|W) (?:= )?({SHOWN})", sentence):
            values = (v for r in found for k, v in r.items() if re.search(_FIELDS[symbol], k))
            if not any(rounds_to(each, shown) for each in values):
                yield f"{symbol} {shown}"
        words = re.sub(_NOT_RESULTS, "", sentence)
        for bound, shown, percent in re.findall(
            rf"(less than |more than |[<>] )?(?<![\w.])({NUMBER})(?![\w.]*\w)(%?)", words
        ):
            candidates = (*pool, *(100 * x for x in pool if percent))
            if f"${shown}" in words or shown.endswith(",000"):  # Thousands are multiplied out.
                candidates += tuple(1000 * y for x in pool for y in (x, round(x, 2)))
            if not bound and not any(rounds_to(x, shown.lstrip("−")) for x in candidates):
                yield f"{shown} in {sentence}"


_FIELDS = {"β": "^beta$", "sr²": "^sr_squared", "R²": "(^|_)s?r_squared", "η²": "eta_squared"}
_FIELDS |= {"N": "^n$", "W": "^statistic$"}
_NOT_RESULTS = (
    r"(Table|Figure|Step) A?\d+|(?<=[a-zé], )(19|20)\d\d(?=\))|(?<=\()(19|20)\d\d(?=\))"
    r"|(spline|fewer than|above|--bootstrap|Of the) \d[\d,]*(?![\d.%])"
    r"|pointwise 95%|bars are 95%"
    r"|\d+\.\d+\.\d+|at least \d+|requirement of 10|\d+ other|[1$],?0{3}\b|\d+\. "
    r"|a 10?% increase|÷ [\d,]+|\(\d+(\.\d)?%\) w|\^\d"
)


def _signed(record, sign):
    statistic = record.get("statistic")
    return record | {"statistic": sign * statistic} if isinstance(statistic, float) else record


def _is_test(record, test):
    first, *second = test["df"].split(", ")
    spellings = [
        ("statistic", "p_value", "df"),
        ("f_statistic", "p_value", "df_model"),
        ("model_statistic", "model_p_value", "model_df"),
    ]
    parts = {"b": "estimate", "se": "std_error", "low": "conf_low", "high": "conf_high"}
    return (
        any(
            rounds_to(record.get(df), first)
            and rounds_to(record.get(statistic), test["statistic"])
            and rounds_to(record.get(p), test["p"])
            for statistic, p, df in spellings
        )
        and all(rounds_to(record.get("df_error"), df) for df in second)
        and all(holds(record.get(key), test[part]) for part, key in parts.items() if test[part])
    )


def _is_interval(record, printed):
    for key, low in record.items():
        if "low" in key and not isinstance(low, dict | list | str):
            high = record.get(key.replace("low", "high"))
            flipped = [(-high, -low)] if key == "change_low" and low is not None else []
            for a, b in [(low, high), *flipped]:
                if holds(a, printed["low"]) and holds(b, printed["high"]):
                    return True
    return False
