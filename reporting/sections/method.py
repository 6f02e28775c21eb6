"""The Method section: the cases, the model, and what the variables look like."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.inference.overview import is_event
from twicefit.formulas.language.syntax import Function, Name, Polynomial, Spline
from twicefit.formulas.language.trees import layers, variable_text
from twicefit.formulas.model.records import Model, Term
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Block, Paragraph, Section
from twicefit.reporting.document.text import Procedure, Text, Words, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the
from twicefit.reporting.style.standard_errors import errors_phrase
from twicefit.validation.analysis import Analysis
from twicefit.validation.crosscheck.checked_logistic import AnyCheckedFit

from .cases import cases_text
from .logistic_method import event_sentence, logistic_inference
from .measures import measures_blocks
from .mediation import mediation_method
from .mediation.wording import PathWording
from .panel import absorbed_columns, effects_phrase, nesting_sentence, panel_sentences, size_range
from .procedures import procedure_sentences
from .references import MEDIATION, ROBUST, with_source
from .results.designs import design_name, is_anova, is_two_groups
from .results.model import added_terms
from .results.titles import compared_and_adjusted
from .results.voice import Voice
from .standard_errors import reason_for_errors

_MOST_TERMS = 12
_SHORTEST_PARAGRAPH = 160  # Characters.
_NATURAL_LOGS = ("log", "log1p")


def method_section(
    analysis: Analysis, names: Names, software: Text, used: Sequence[Procedure]
) -> Section:
    fit, described = analysis.fit, analysis.descriptives
    voice = Voice(analysis.findings, names)
    model = join(
        [
            _mediation(analysis, names),
            _estimation(fit, voice),
            mediation_sentences(analysis, names),
            _steps(voice),
            logarithms([fit.model]),
            None if design_name(voice) or is_two_groups(voice) else coding([fit.model], names),
            *panel_sentences(analysis, names),
            cluster_sizes(analysis, names),
            time_order(analysis, names),
            _inference(analysis, voice),
            logistic_inference(analysis.findings),
            procedure_sentences([analysis], used),
            software,
        ]
    )
    dropped = aliasing(fit, described, names)
    blocks = (
        Paragraph(cases_text(fit.model, described, names), key="cases"),
        *measures_blocks([analysis], names),
        Paragraph(model, key="analysis"),
        *([Paragraph(dropped, key="aliasing")] if dropped else []),
    )
    return Section("Data Analysis", without_stubs(blocks), key="method")


def without_stubs(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Run paragraphs on where one of the two would be too short to stand alone."""
    arranged: list[Block] = []
    length = 0
    for block in blocks:
        if not isinstance(block, Paragraph):
            arranged.append(block)
            length = 0
            continue
        own = len(unmarked(str(block.text)))
        runs_on = 0 < min(length, own) < _SHORTEST_PARAGRAPH
        arranged.append(replace(block, runs_on=runs_on))
        length = length + own if runs_on else own
    return tuple(arranged)


def notes_to_author(analyses: Sequence[Analysis], names: Names) -> list[Paragraph]:
    """Return doubts about how the data were read, and what only the author can add."""
    models = [each.fit.model for each in analyses]
    gaps = ", why values may be missing," if any(m.sample.n_missing for m in models) else ""
    prompt = (
        f"For the author to add: how the sample size was chosen{gaps} and whether "
        f"{'this' if len(models) == 1 else 'each'} analysis was planned or exploratory."
    )
    codes = dict.fromkeys(name for each in analyses for name in each.descriptives.possible_codes)
    variables = {variable.name: variable for model in models for variable in model.variables}
    doubts = join([_possible_codes(codes, names), *map(_case_twins, variables.values())])
    asides = [Paragraph(doubts, key="reading", role="aside")] if doubts else []
    return [*asides, Paragraph(prompt, role="prompt")]


def aliasing(fit: AnyCheckedFit, described: Descriptives, names: Names) -> Text:
    sentences: list[Words] = []
    if described.empty_cells:
        cells = [
            join((f"{names.variable(v)} = {names.level(v, level)}" for v, level in cell), " with ")
            for cell in described.empty_cells
        ]
        sentences.append(
            say(
                "There were no {cases} for {cells}.",
                cases=names.cases,
                cells=some_of(cells, "combination", conjunction="or"),
            )
        )
    aliased, others = list(fit.aliased), "earlier ones"
    if described.panel:
        absorbed, aliased = absorbed_columns(described.panel, aliased, names)
        sentences.append(absorbed)
        others = "the fixed effects and earlier columns"
    if aliased:
        dropped = some_of([names.coefficient(column) for column in aliased], "column")
        if len(aliased) == 1:
            template = (
                "The coefficient of {dropped} could not be estimated, because its column was "
                "constant or a combination of {others}, and it was dropped."
            )
        else:
            template = (
                "The coefficients of {dropped} could not be estimated, because their columns "
                "were constant or combinations of {others}, and they were dropped."
            )
        sentences.append(say(template, dropped=dropped, others=others))
    return join(sentences)


def estimator(fit: AnyCheckedFit, names: Names) -> tuple[str, str]:
    """Return the kind of model, and how it was fitted."""
    if fit.family == "binomial":
        return "logistic regression", "maximum likelihood"
    method = "ordinary least squares"
    if weights := fit.model.sample.weights:
        method = f"weighted least squares, with {names.variable(weights)} as precision weights"
    return "linear regression", method


def predictors(model: Model, names: Names) -> Text:
    effects = effects_phrase(model.absorbed_factors, names)
    return _terms(model, names) + (f", with {effects}" if model.absorbed else "")


def _terms(model: Model, names: Names) -> Text:
    terms = [term for term in model.terms if term.variables]
    listed = [_in_model(term, names) for term in terms]
    if len(terms) == 3 and terms[0].variables + terms[1].variables == terms[2].variables:
        listed[2] = "their interaction"
    return some_of(listed, "term", _MOST_TERMS)


def _in_model(term: Term, names: Names) -> str:
    """Give the degree of a curve, which its name in the tables leaves out."""
    match [each.expression for each in term.variables]:
        case [Polynomial(operand, degree)]:
            return f"a polynomial of degree {degree} in {names.expression(operand)}"
        case [Spline(operand, degree)]:
            return f"a B-spline of degree {degree} in {names.expression(operand)}"
    name = names.term(term)
    return f"the {name.removeprefix('the ')} interaction" if len(term.variables) > 1 else the(name)


def logarithms(models: Sequence[Model]) -> str:
    variables = (each for model in models for each in (model.outcome, *model.variables))
    parts = (part for each in variables for layer in layers(each.expression) for part in layer)
    is_logged = any(isinstance(part, Function) and part.name in _NATURAL_LOGS for part in parts)
    return "“Log” denotes the natural logarithm." if is_logged else ""


def _mediation(analysis: Analysis, names: Names) -> Text:
    if not analysis.mediation:
        return Text()
    found = analysis.mediation.decomposition
    return say(
        "The analysis tested whether {mediators} mediated the association between {x} and {y}.",
        mediators=series(the(names.variable(each)) for each in found.mediators),
        x=the(PathWording(analysis.mediation, names).predictor),
        y=the(names.variable(analysis.fit.model.outcome)),
    )


def mediation_sentences(analysis: Analysis, names: Names) -> Text:
    if not analysis.mediation:
        return Text()
    rule = "An indirect effect was judged significant if its interval excluded zero"
    return mediation_method(analysis.mediation, names) + f" {rule} ({MEDIATION.citation})."


def time_order(analysis: Analysis, names: Names) -> str:
    checks = analysis.assessment.checks
    is_series = checks and checks.independence.durbin_watson.p_value is not None
    return f"The {names.cases} were treated as a time series." if is_series else ""


def _is_t_test(fit: AnyCheckedFit, voice: Voice) -> bool:
    return (
        is_two_groups(voice) and not fit.errors.allows_dependence and not fit.model.sample.weights
    )


def _t_test(fit: AnyCheckedFit, voice: Voice) -> Text:
    groups, names = voice.findings.predictors[0], voice.names
    return say(
        "An independent-samples *t* test, {how} equal variances, was conducted, with {outcome} as "
        "the outcome and {groups} as the grouping variable.",
        how="assuming" if fit.errors.is_classical else "not assuming",
        outcome=the(names.variable(fit.model.outcome)),
        groups=the(voice.predictor(groups)),
    )


def _design(fit: AnyCheckedFit, voice: Voice, name: str) -> Text:
    """Describe a comparison of groups by the name under which readers know it."""
    model, names = fit.model, voice.names
    factors, covariates = compared_and_adjusted(voice)
    further = [
        _in_model(term, names)
        for term in model.terms
        if term.variables and names.term(term) not in (*factors, *covariates)
    ]
    subject = f"an {name}"
    if len(model.terms) == 2 ** len(model.variables) and not covariates:
        kind = "one-way" if len(factors) == 1 else f"{apa.spelled(len(factors))}-way factorial"
        subject, further = f"a {kind} {name}", []
    roles = [
        f"the {role}{'s were' if len(own) > 1 else ' was'} {series(map(the, own))}"
        for role, own in (
            ("outcome", [names.variable(model.outcome)]),
            ("factor", factors),
            ("covariate", covariates),
        )
        if own
    ]
    manner = f" by {estimator(fit, names)[1]}" if model.sample.weights else ""
    clauses = join(roles, ", and ") if len(roles) == 2 else semicolons(roles)
    included = sentence(f"the model included {series(further)}") if further else None
    return join([sentence(f"{subject} was conducted{manner}"), sentence(clauses), included])


def _estimation(fit: AnyCheckedFit, voice: Voice) -> Text:
    if _is_t_test(fit, voice):
        return _t_test(fit, voice)
    if name := design_name(voice):
        return _design(fit, voice, name)
    model, names = fit.model, voice.names
    kind, method = estimator(fit, names)
    outcome, terms = the(names.variable(model.outcome)), _terms(model, names)
    if fit.family == "binomial":
        outcome = names.event_and_state(model.outcome)[0]
    if not model.variables:
        template = (
            "The {mean} of {outcome} was estimated by {method}, in a model with only an intercept."
        )
    elif model.has_intercept or model.absorbed:
        template = "A {kind} of {outcome} on {terms} was fitted by {method}."
    else:
        template = "A {kind} of {outcome} on {terms} with no intercept was fitted by {method}."
    mean = "probability" if fit.family == "binomial" else "mean"
    fitted = say(template, kind=kind, mean=mean, outcome=outcome, terms=terms, method=method)
    return join([fitted, event_sentence(model, names)])


def _steps(voice: Voice) -> Text:
    parts = [
        added_terms(voice, step) + f" in Step {number}"
        for number, step in enumerate(voice.findings.steps, 1)
        if step.added
    ]
    if len(parts) < 2:
        return Text()
    return "The predictors were entered hierarchically: " + join(parts, "; ") + "."


def coding(models: Sequence[Model], names: Names) -> Text:
    """A factor whose reference differs between models is left to the labels of their tables."""
    contrasted: dict[str, set[str]] = {}
    for term in (term for model in models for term in model.terms):
        for v, is_full in zip(term.variables, term.every_level, strict=True):
            is_factor = isinstance(v, FactorVariable)
            if is_full or not (is_factor or (is_event(v) and names.speaks_for_itself(v))):
                continue
            reference = names.level(v, v.levels[0] if isinstance(v, FactorVariable) else "0")
            if reference.lower() != "no":  # That "yes" is compared with "no" needs no saying.
                contrasted.setdefault(names.variable(v), set()).add(reference)
    references = {the(name): f"“{min(own)}”" for name, own in contrasted.items() if len(own) == 1}
    if len(references) > 1:
        listed = series(f"{level} for {name}" for name, level in references.items())
        return "The reference categories were " + listed + "."
    return join(f"The reference category for {name} was {x}." for name, x in references.items())


def cluster_sizes(analysis: Analysis, names: Names) -> str:
    clusters, extremes = analysis.fit.model.sample.clusters, analysis.descriptives.cluster_sizes
    panel = analysis.descriptives.panel
    if not clusters or not extremes or (panel and panel.units.sources == clusters.sources):
        return ""
    return f"There were {size_range(extremes)} {names.cases} per {names.variable(clusters)}."


def _inference(analysis: Analysis, voice: Voice) -> Text:
    if analysis.fit.is_perfect:
        return say("The model fitted every case exactly, so there are no tests or intervals.")
    errors = "Standard errors were " + errors_and_reason(analysis, voice.names) + "."
    if analysis.fit.errors.is_classical and (is_anova(voice) or _is_t_test(analysis.fit, voice)):
        errors = Text()
    tests = testing(alpha(analysis.fit.level))
    if len(analysis.fit.model.columns) <= 2 and not analysis.tests:
        tests = "Tests were two-sided, with " + alpha(analysis.fit.level) + "."
    return join([errors, nesting_sentence([analysis]), tests])


def errors_and_reason(analysis: Analysis, names: Names) -> Text:
    fit = analysis.fit
    named = with_source(errors_phrase(fit.errors, fit.model, names), fit.errors)
    exception = PathWording(analysis.mediation, names).other_errors() if analysis.mediation else ""
    if exception:
        exception += f" ({ROBUST.citation})"
    return join([named, reason_for_errors(analysis), exception], ", ")


def alpha(level: float) -> Text:
    return apa.stat("α", apa.probability(apa.alpha_of(level)))


def testing(alphas: Words) -> Text:
    return say(
        "Unless stated otherwise, tests were two-sided, with {alphas}, and not adjusted for "
        "multiple testing.",
        alphas=alphas,
    )


def _possible_codes(candidates: Iterable[str], names: Names) -> Text:
    codes = [name for name in candidates if not names.unit(name)]
    if not codes:
        return Text()
    return say(
        "{columns} only a few whole numbers and {was} taken as numeric. If the numbers are "
        "codes for groups, write {remedy}.",
        columns=f"The column {codes[0]} holds"
        if len(codes) == 1
        else "The columns " + some_of(codes, "column") + " hold",
        was="was" if len(codes) == 1 else "were",
        remedy=styled(f"factor({variable_text(Name(codes[0]))})", "code"),
    )


def _case_twins(variable: Variable) -> Text:
    seen: dict[str, str] = {}
    for level in variable.levels if isinstance(variable, FactorVariable) else ():
        if (twin := seen.setdefault(level.casefold(), level)) != level:
            return say(
                "The levels “{twin}” and “{level}” of {name} differ only in case and were kept "
                "apart. If they are one group, correct the data.",
                twin=twin,
                level=level,
                name=variable.name,
            )
    return Text()
