"""The Method section: the cases, the model, and what the variables look like."""

from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Text, Words, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import some_of
from twicefit.reporting.style.standard_errors import errors_phrase
from twicefit.validation.analysis import Analysis
from twicefit.validation.crosscheck.checked_fit import CheckedFit

from .cases import cases_text
from .measures import measures_blocks
from .mediation import mediation_method
from .references import methods_sentence
from .standard_errors import reason_for_errors


def method_section(analysis: Analysis, names: Names, software: Text) -> Section:
    fit, described = analysis.fit, analysis.descriptives
    model = join(
        [
            _estimation(fit, names),
            _coding(fit.model, names),
            _clusters(fit.model, described, names),
            _inference(analysis, names),
            say("The interval for *R*² is from the noncentral *F* distribution.")
            if analysis.findings.r_squared_interval
            else None,
            mediation_method(analysis.mediation, names) if analysis.mediation else None,
            methods_sentence([analysis]),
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
    return Section("Data Analysis", blocks, key="method")


def notes_to_author(analysis: Analysis, names: Names) -> list[Paragraph]:
    """Return doubts about how the data were read, and what only the author can add."""
    fit, described = analysis.fit, analysis.descriptives
    gaps = ", why values may be missing," if fit.model.sample.n_missing else ""
    prompt = (
        f"For the author to add: how the sample size was chosen{gaps} and whether this analysis "
        "was planned or exploratory."
    )
    doubts = join([_possible_codes(described, names), *map(_case_twins, fit.model.variables)])
    asides = [Paragraph(doubts, key="reading", role="aside")] if doubts else []
    return [*asides, Paragraph(prompt, role="prompt")]


def aliasing(fit: CheckedFit, described: Descriptives, names: Names) -> Text:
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
    if fit.aliased:
        dropped = some_of([names.coefficient(column) for column in fit.aliased], "column")
        if len(fit.aliased) == 1:
            template = (
                "The coefficient of {dropped} could not be estimated, because its column was "
                "constant or a combination of earlier ones, and it was dropped."
            )
        else:
            template = (
                "The coefficients of {dropped} could not be estimated, because their columns "
                "were constant or combinations of earlier ones, and they were dropped."
            )
        sentences.append(say(template, dropped=dropped))
    return join(sentences)


def _estimation(fit: CheckedFit, names: Names) -> Text:
    model, weights = fit.model, fit.model.sample.weights
    method = "ordinary least squares"
    if weights:
        method = f"weighted least squares, with {names.variable(weights)} as precision weights"
    terms = [names.term(term) for term in model.terms if term.variables]
    if not terms:
        template = (
            "The mean of {outcome} was estimated by {method}, in a model with only an intercept."
        )
    elif model.has_intercept:
        template = "A linear regression of {outcome} on {terms} was fitted by {method}."
    else:
        template = "A regression of {outcome} on {terms} with no intercept was fitted by {method}."
    return say(
        template,
        outcome=names.variable(model.outcome),
        terms=some_of(terms, "term"),
        method=method,
    )


def _coding(model: Model, names: Names) -> Text:
    contrasted = {
        variable: None
        for term in model.terms
        for variable, is_full in zip(term.variables, term.every_level, strict=True)
        if isinstance(variable, FactorVariable) and not is_full
    }
    references = [f"“{names.level(v, v.levels[0])}” for {names.variable(v)}" for v in contrasted]
    if not references:
        return Text()
    template = (
        "The reference level was {levels}."
        if len(references) == 1
        else "The reference levels were {levels}."
    )
    return say(template, levels=series(references))


def _clusters(model: Model, described: Descriptives, names: Names) -> str:
    if not model.sample.clusters or not described.cluster_sizes:
        return ""
    sizes = " to ".join(dict.fromkeys(map(apa.count, described.cluster_sizes)))
    name = names.variable(model.sample.clusters)
    return f"The number of {names.cases} in each cluster of {name} was {sizes}."


def _inference(analysis: Analysis, names: Names) -> Text:
    fit = analysis.fit
    if fit.is_perfect:
        return say("The model fitted every case exactly, so there are no tests or intervals.")
    return say(
        "Standard errors were {errors}. Unless stated otherwise, tests were two-sided, with "
        "{alpha}, and not adjusted for multiple testing.",
        errors=join(
            [errors_phrase(fit.errors, fit.model, names), reason_for_errors(analysis)], ", "
        ),
        alpha=apa.stat("α", apa.probability(apa.alpha_of(fit.level))),
    )


def _possible_codes(described: Descriptives, names: Names) -> Text:
    codes = [name for name in described.possible_codes if not names.unit(name)]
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
