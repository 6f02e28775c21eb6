"""The report of a power analysis: a sentence for the Method section, a table and two figures."""

from twicefit.formulas.calculators.planned_tests import ModelTest
from twicefit.formulas.calculators.power import PowerAnalysis
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Document, Figure, Paragraph, Section, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.sections.null_plot import axis_label
from twicefit.reporting.style import apa
from twicefit.reporting.style.correlation import r_value

from .power_plots import null_and_alternative, power_curve
from .shared import chance, listing, sidedness

_SYMBOLS = {"slope": "*b*", "r": "*r*", "r2": "*R*²", "delta_r2": "Δ*R*²", "f2": "*f*²"}
_NAMES = {
    "slope": "slope",
    "r": "correlation",
    "r2": "share of variance explained",
    "delta_r2": "increase in variance explained",
    "f2": "effect size",
}
_FRAMES = {
    "n": "An a priori power analysis showed that {n} cases are needed for a power of {target} to "
    "detect {effect} in {test}.",
    "power": "A power analysis showed that {n} cases give a power {power} to detect {effect} in "
    "{test}.",
    "effect": "A sensitivity power analysis showed that {n} cases give a power of {target} to "
    "detect {effect}, or any stronger effect, in {test}.",
}
_NO_OBSERVED_POWER = Paragraph(
    "State the smallest effect that would matter, chosen apart from the data to be tested. Power "
    "computed from a study's own estimate only restates its p value.",
    role="aside",
)


def power_report(analysis: PowerAnalysis) -> Document:
    name, test = analysis.effect.name, analysis.effect.test
    across = "Sample Size" if analysis.varies_n else apa.title_case(_NAMES[name])
    power = chance(analysis.power, 3)
    where = apa.stat("*N*", apa.count(analysis.n)) + " and " + _size(analysis)
    see = say(
        "{table} lists the calculation, {curve} shows how power changes, and {picture} shows where "
        "it comes from.",
        table=cite("power"),
        curve=cite("curve"),
        picture=cite("distributions"),
    )
    blocks = (
        Paragraph(join([_sentence(analysis), _assumptions(analysis)]), key="method"),
        Paragraph(see, role="aside"),
        _NO_OBSERVED_POWER,
        _table(analysis),
        Figure(
            key="curve",
            title=f"Power by {across}",
            plot=power_curve(analysis, across),
            alt=f"A curve of power by {across.lower()}, with the point of {where} marked.",
            note=say(
                "The point marks {where}, where {power}.",
                where=where,
                power=apa.stat("power", power),
            ),
        ),
        Figure(
            key="distributions",
            title="The Test Statistic Under the Null and the Alternative Hypothesis",
            plot=null_and_alternative(analysis),
            alt=f"Two densities: {axis_label(test.null(analysis.n))}, and that of the statistic "
            f"when the effect is real. The area of the second that is rejected is {power}.",
            note=say(
                "The alternative is that for {where}. Beyond a critical value, the area under the "
                "null curve is α, and the area under the alternative curve is the power.",
                where=where,
            ),
        ),
    )
    results = Section("Results", blocks, key="results")
    return assemble("Power Analysis", [results], brief=("method", "power"))


def _shown(analysis: PowerAnalysis) -> str:
    solved = analysis.solved_for == "effect"
    shown = apa.significant_digits(analysis.size) if solved else apa.plain(analysis.size)
    if analysis.effect.name == "slope":
        return shown
    # APA's usual decimals, unless the value needs more.
    if analysis.effect.name == "f2":
        return max(shown, apa.fixed(analysis.size), key=len)
    return max(apa.without_zero(shown), r_value(analysis.size), key=len)


def _size(analysis: PowerAnalysis) -> Text:
    return apa.stat(_SYMBOLS[analysis.effect.name], _shown(analysis))


def _sentence(analysis: PowerAnalysis) -> Text:
    test, name = analysis.effect.test, _NAMES[analysis.effect.name]
    if not isinstance(test, ModelTest):
        kind = say("a {sided} *t* test", sided=sidedness(test.alternative))
    elif test.tested == test.predictors:
        kind = say("the *F* test of a model with {k}", k=apa.counted(test.predictors, "predictor"))
    else:
        tested, predictors = apa.spelled(test.tested), apa.spelled(test.predictors)
        kind = say("an *F* test of {q} of a model's {k} predictors", q=tested, k=predictors)
    power = chance(analysis.power, 2)
    return say(
        _FRAMES[analysis.solved_for],
        n=apa.count(analysis.n),
        target=apa.probability(analysis.options.power or 0),
        power=_in_words(power),
        effect=f"{'an' if name[0] in 'aeiou' else 'a'} {name} of " + _size(analysis),
        test=kind + " at " + apa.stat("α", apa.probability(test.alpha)),
    )


def _in_words(shown: str) -> str:
    return {"<": "below", ">": "above"}.get(shown[0], "of") + " " + shown.lstrip("<> ")


def _assumptions(analysis: PowerAnalysis) -> Text:
    options, test = analysis.options, analysis.effect.test
    if analysis.effect.name == "r":
        return say("The calculation used the exact distribution of *r* for bivariate normal data.")
    given: Words = ""
    if options.sd_x and options.sd_y:
        x, y = apa.plain(options.sd_x), apa.plain(options.sd_y)
        given = f"standard deviations of {x} for the predictor and {y} for the outcome"
    elif options.se:
        given = f"a standard error of {apa.plain(options.se)}"
        given += f" in a sample of {apa.count(options.pilot_n)}" if options.pilot_n else ""
    elif options.base_r2 is not None:
        base = apa.stat("*R*²", apa.probability(options.base_r2))
        given = base + " without the tested predictor" + ("s" if (options.tested or 1) > 1 else "")
    return say(
        "The calculation {assumed}used the noncentral *{symbol}* distribution, with predictor "
        "values treated as fixed.",
        assumed=say("assumed {given} and ", given=given) if given else "",
        symbol=test.null(analysis.n).symbol,
    )


def _table(analysis: PowerAnalysis) -> Table:
    test, n, name = analysis.effect.test, analysis.n, analysis.effect.name
    null, critical = test.null(n), apa.fixed(test.critical_value(n), 4)
    noncentrality = test.noncentrality(analysis.f, n)
    target, is_share = analysis.options.power, name in ("r2", "delta_r2")
    rows: list[tuple[Words, Words]] = [
        (say("Sample size, *N*"), apa.count(n)),
        (say(f"{apa.capitalized(_NAMES[name])}, {_SYMBOLS[name]}"), _shown(analysis)),
        (say("Effect size, *f*²"), apa.significant_digits(analysis.f**2) if is_share else ""),
        ("Significance level, α", apa.probability(test.alpha)),
        ("Target power", apa.probability(target) if target and analysis.solved_for == "n" else ""),
        ("Power", chance(analysis.power, 4)),
        ("Type II error rate", apa.proportion(max(analysis.type_ii_rate, 1e-300), 4)),
        ("Degrees of freedom", ", ".join(map(apa.degrees, null.df))),
        (
            say("Critical *{symbol}*", symbol=null.symbol),
            "±" + critical if test.alternative == "two-sided" else critical,
        ),
        (
            f"Noncentrality, {'λ' if null.symbol == 'F' else 'δ'}",
            "" if noncentrality is None else apa.fixed(noncentrality, 4),
        ),
    ]
    notes = {
        "n": "The sample size is the smallest whose power reaches the target.",
        "power": "Power is the chance of a significant result if the effect is as stated.",
        "effect": "The effect is the smallest that is detected with this power.",
    }
    shown = (row for row in rows if row[1])
    return listing("power", "Power Analysis", shown, notes[analysis.solved_for])
