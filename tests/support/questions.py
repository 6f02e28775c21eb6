"""Collect a fit's questions, and answer them as a user of the command would."""

import json
import shlex

import twicefit
from support.command import run
from twicefit.formulas.common.questions import OpenQuestionsError


def asked(formula, data, **options):
    try:
        twicefit.fit(formula, data, **options)
    except OpenQuestionsError as error:
        return error.questions
    return ()


def offered(questions):
    return [choice.flags for question in questions for choice in question.choices]


def answered(formula, path, *choices):
    """Run the command with the choices' flags as printed, and return its JSON report."""
    flags = [word for choice in choices for word in shlex.split(choice.flags)]
    report = path.with_name("answered.json")
    report.unlink(missing_ok=True)
    done = run("report", path, formula, *flags, "-o", str(report))
    assert done.status == 0, done.errors
    return json.loads(report.read_text(encoding="utf-8"))
