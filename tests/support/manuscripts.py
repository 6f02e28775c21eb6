"""Check a few typed lines as a manuscript."""

import twicefit
from twicefit.validation.manuscripts.judgement import judge_manuscript
from twicefit.validation.manuscripts.readers import parts_in


def judged(markdown):
    return judge_manuscript(parts_in(markdown.encode(), ".md"))


def statuses(markdown):
    return [each.status for each in judged(markdown)]


def values(result):
    return {role: number.value for role, number in result.printed.values.items()}


def rows_of(checks):
    return checks.to_dict()["manuscripts"][0]["results"]


def checked(folder, markdown, against=None):
    path = folder / "paper.md"
    path.write_text(markdown, encoding="utf-8")
    return rows_of(twicefit.check(path, against=against))


def table(*rows, note=""):
    """Return a Markdown table, from rows whose cells are parted by |."""
    head, *body = (f"| {row} |" for row in rows)
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *body, "", note])
