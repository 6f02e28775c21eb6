"""The one paragraph that is handed in: what the checks showed, and what was done about it.

It has three parts: the checks that raised no concern, a sentence for each concern, and any other
analysis that changes a finding. The first is worked out from the other two, so it cannot deny them.
"""

from collections.abc import Mapping, Sequence

from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.document.text import Text, join, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.phrases import Context
from twicefit.reporting.sections.results.sensitivity import lone_cases
from twicefit.reporting.style.prose import capitalized, sentence, the
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.logistic import LogisticAssessment

from .concerns import concerns_of
from .reassurance import cleared, mild_shape, passed_levene, undenied_spread
from .records import Concern
from .sentences import Listing, concern_sentences


def checks_paragraph(contexts: Mapping[str, Context], listed: Listing = series) -> Paragraph | None:
    """`contexts` are by what the text calls each model; a model that stands alone is called ""."""
    judged = {name: each for name, each in contexts.items() if _is_judged(each.assessment)}
    concerns = {name: concerns_of(each) for name, each in judged.items()}
    raised = [each for own in concerns.values() for each in own]
    clear, mild = cleared(list(judged.values()), raised), mild_shape(list(judged.values()), raised)
    scope = _scope(judged[""]) if "" in judged else ""
    levene = passed_levene(list(judged.values()), raised)
    subject = "diagnostics" if scope else f"{'other' if levene else 'regression'} diagnostics"
    overview = join([clear and f"{subject} showed " + clear, mild], ", and ")
    doubts = list(concern_sentences(concerns, listed))
    if "" in contexts:
        doubts += _other_refits(contexts[""], raised)
    if doubts and (opening := "however" if overview or levene else scope):
        doubts[0] = f"{opening}, " + doubts[0]
    told = join([levene, overview and sentence(scope, overview), *map(capitalized, doubts)])
    sentences = [using(told, procedures.DIAGNOSTICS) if judged else told]
    if scant := [name for name, each in contexts.items() if each.assessment.is_scant]:
        where = " for " + listed(scant) if any(scant) else ""
        sentences.append(sentence("there were too few cases to check the assumptions" + where))
    return Paragraph(join(sentences), key="checks") if any(sentences) else None


def _is_judged(assessment: Assessment) -> bool:
    has_checks = assessment.checks is not None or isinstance(assessment, LogisticAssessment)
    return has_checks and not assessment.is_scant


def _scope(context: Context) -> str:
    """Of a mediation's several regressions, only the outcome's is checked."""
    if not (context.refits and context.refits.mediation):
        return ""
    return f"in the regression of {the(context.names.variable(context.assessment.model.outcome))}"


def _other_refits(context: Context, raised: Sequence[Concern]) -> list[Text]:
    if not (refits := context.refits):
        return []
    clauses, told = undenied_spread(context, raised), {each.refit for each in raised}
    if clauses and refits.changes_a_verdict("hc3"):
        told.add("hc3")
    clauses += refits.unsettling(but=told)
    if context.assessment.errors.kind == "hac":  # They can be smaller than classical ones.
        clauses.append(refits.with_classical_errors(("lost",)))
    return [each + "." for each in (*clauses, *lone_cases(refits.voice, refits.checks)) if each]
