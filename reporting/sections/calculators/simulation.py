"""The report of a simulation."""

from twicefit.formulas.calculators.populations import DataPopulation
from twicefit.formulas.calculators.simulation import SampleSize, Simulation
from twicefit.formulas.calculators.tallies import Share, Spread
from twicefit.formulas.data.table import DATA_FRAME
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import (
    Document,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa

from .simulation_plots import figures


def simulation_report(simulation: Simulation) -> Document:
    displays: list[Table | Figure] = [_estimates(simulation), *_rates(simulation)]
    displays += figures(simulation)
    see = say("The details are in {all}.", all=series(cite(block.key) for block in displays))
    findings = [_finding(simulation, size) for size in simulation.sizes]
    blocks = (
        Paragraph(_design(simulation), key="design"),
        Paragraph(join([*findings, see]), key="findings"),
        *displays,
    )
    title = "Simulated Sampling Distribution of a Regression Line"
    return assemble(title, [Section("Results", blocks, key="results")])


def _design(simulation: Simulation) -> Text:
    options, population = simulation.options, simulation.population
    origin: Words
    if isinstance(population, DataPopulation):
        lacking = apa.counted(population.n_dropped, "incomplete row")
        source = population.source.name
        source = f"the {source}" if source == DATA_FRAME else source
        origin = (
            f"with replacement from the {apa.count(len(population.x))} rows of {source}"
            + (f" that remained after excluding {lacking}" if population.n_dropped else "")
            + f". In this population, the regression of {population.y_name} on "
            f"{population.x_name} had an intercept of "
            f"{apa.significant_digits(population.intercept, 4)} and a slope of "
            f"{apa.significant_digits(population.slope, 4)}"
        )
    else:
        x = {name: apa.plain(value or 0) for name, value in vars(population).items()}
        predictor = "uniform from {min_x} to {max_x}"
        origin = say(
            "from a model with an intercept of {intercept}, a slope of {slope}, and normal errors "
            "(*SD* = {sigma}). The predictor was "
            + ("normal (*M* = {mean_x}, *SD* = {sd_x})" if population.sd_x else predictor),
            **x,
        )
    step = None if options.decimals is None else apa.plain(10.0**-options.decimals)
    return say(
        "In the simulation, {count} samples of {sizes} were drawn {origin}. {rounding}Each sample "
        "was fitted by least squares, and the random seed was {seed}.",
        count=apa.count(options.count),
        sizes="each size" if simulation.sizes[1:] else apa.counted(simulation.sizes[0].n, "case"),
        origin=origin,
        rounding=f"Both variables were rounded to the nearest {step}. " if step else "",
        seed=options.seed,
    )


def _rate_name(simulation: Simulation) -> str:
    return "Type I error rate" if simulation.null_is_true else "power"


def _percent(rate: Share) -> str:
    """A share that is not all or none never shows as all or none."""
    if 0.9995 <= rate.share < 1:
        return apa.percent(rate.share, apa.decimals_for(100 * (1 - rate.share), digits=1))
    return apa.percent(rate.share)


def _finding(simulation: Simulation, size: SampleSize) -> Text:
    options, slope = simulation.options, size.slope
    places = apa.decimals_for(slope.sd)
    if size.coverage and size.rejection_rate:
        summary = say(
            "the slopes had a mean of {mean} and a standard deviation of {sd}, the {level} CI "
            "covered the true slope in {coverage} of the samples, and the {name} was {rate}.",
            mean=apa.fixed(slope.mean, places),
            sd=apa.fixed(slope.sd, places),
            level=apa.level_percent(options.level),
            coverage=_percent(size.coverage),
            name=_rate_name(simulation),
            rate=_percent(size.rejection_rate),
        )
    else:
        summary = say(
            "the slopes ranged from {low} to {high}; two points leave no test or interval.",
            low=apa.significant_digits(slope.min, least=2),
            high=apa.significant_digits(slope.max, least=2),
        )
    parts: list[Words] = [say("At {n},", n=apa.stat("*n*", apa.count(size.n))), summary]
    if size.undefined and size.n_undefined:
        parts.append(
            f"In {apa.counted(size.n_undefined, 'sample')} ({_percent(size.undefined)}), the "
            "predictor's values were all equal, so there was no slope to count."
        )
    if options.beyond is not None and size.at_least and size.at_most:
        upper = options.beyond >= simulation.population.slope
        share, word = (size.at_least, "more") if upper else (size.at_most, "less")
        value = apa.plain(options.beyond)
        many = f"{_percent(share)} were" if share.share else "none was"
        parts.append(f"Of the slopes, {many} {value} or {word}.")
    return join(parts)


def _estimates(simulation: Simulation) -> Table:
    def row(name: str, spread: Spread, error: float | None = None) -> Row:
        places = apa.decimals_for(spread.sd, digits=3)
        values = [spread.mean, spread.mean_mc_error, spread.sd, spread.sd_mc_error]
        values += [spread.min, spread.max, *([] if error is None else [error])]
        return Row((name, *(apa.nonzero(value, places) for value in values)), indent=1)

    rows: list[Row] = []
    for size in simulation.sizes:
        rows += [Row((apa.stat("*n*", apa.count(size.n)),)), row("Intercept", size.intercept)]
        rows.append(row("Slope", size.slope, size.mean_std_error))
    unstable = (
        "In samples this small, a few extreme lines can govern the mean and the standard "
        "deviation, which then change from run to run by more than their Monte Carlo errors."
    )
    note = say(
        "The *SD* across samples is the true standard error; mean *SE* is the average of the "
        "samples' own estimates of it. MCE = Monte Carlo standard error."
    )
    return Table(
        key="estimates",
        title="Sampling Distributions of the Intercept and the Slope",
        headings=(
            Heading("Estimate"),
            *(Heading(part, say(of)) for of in ("*M*", "*SD*") for part in ("Value", "MCE")),
            *(Heading(say(name)) for name in ("Minimum", "Maximum", "Mean *SE*")),
        ),
        rows=tuple(rows),
        note=join([note, unstable if min(size.n for size in simulation.sizes) < 6 else None]),
    )


def _rates(simulation: Simulation) -> list[Table]:
    options, beyond = simulation.options, simulation.options.beyond or 0
    columns: dict[str, Words] = {
        "coverage": f"{apa.level_percent(options.level)} CI coverage",
        "rejection_rate": apa.capitalized(_rate_name(simulation)),
        "at_least": say("*b* ≥ {value}", value=apa.plain(beyond)),
        "at_most": say("*b* ≤ {value}", value=apa.plain(beyond)),
        "in_size": say("|*b*| ≥ {value}", value=apa.plain(abs(beyond))),
    }
    used = [name for name in columns if any(getattr(size, name) for size in simulation.sizes)]

    def cell(rate: Share | None) -> str:
        return f"{_percent(rate)} ({apa.percent(rate.mc_error, 2)})" if rate else ""

    table = Table(
        key="rates",
        title="Percentages of the Samples With a Slope",
        headings=(Heading(say("*n*")), *(Heading(columns[name], align="center") for name in used)),
        rows=tuple(
            Row((apa.count(size.n), *(cell(getattr(size, name)) for name in used)))
            for size in simulation.sizes
        ),
        note=say(
            "Monte Carlo standard errors are in parentheses. Each sample's slope, *b*, was tested "
            "against {null} in a two-sided *t* test at {alpha}.",
            null=apa.plain(options.null),
            alpha=apa.stat("α", apa.probability(apa.alpha_of(options.level))),
        ),
    )
    return [table] if used else []
