"""The report of a distribution look-up."""

import math

from twicefit.formulas.calculators.lookup import Lookup
from twicefit.formulas.common.choices import Alternative
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Document, Figure, Paragraph, Section
from twicefit.reporting.document.text import Text, Words, cite, join, say, styled
from twicefit.reporting.sections.null_plot import shaded
from twicefit.reporting.style import apa

from .shared import chance, distribution_name, listing

_SIDES: dict[str, Alternative] = {"lower": "less", "upper": "greater", "two-sided": "two-sided"}
_DIGITS = 7


def lookup_report(lookup: Lookup) -> Document:
    symbol = lookup.distribution.symbol
    name = distribution_name(lookup.distribution)
    shown = apa.significant_digits(lookup.value, _DIGITS) if lookup.is_quantile else None
    rows: list[tuple[Words, Words]] = [
        (name, shown or apa.plain(lookup.value)),
        ("Lower tail", _exact(lookup.lower_tail, lookup.log_lower_tail)),
        ("Upper tail", _exact(lookup.upper_tail, lookup.log_upper_tail)),
    ]
    if lookup.two_sided is not None and lookup.log_two_sided is not None:
        rows.append(("Both tails", _exact(lookup.two_sided, lookup.log_two_sided)))
    note = join(
        [
            "The lower tail is the probability below the value, and the upper tail that above it.",
            None if symbol == "F" else "Both tails is the probability of a value farther from 0.",
        ]
    )
    family = "Standard Normal" if symbol == "z" else name
    area = "pair of tails" if lookup.tail == "two-sided" else f"{lookup.tail} tail"
    blocks = (
        Paragraph(_sentence(lookup, name), key="lookup"),
        listing("tails", say("Tails of the {name} Distribution", name=family), rows, note),
        Figure(
            key="curve",
            title=say("The {name} Distribution", name=family),
            plot=shaded(lookup.distribution, lookup.value, _SIDES[lookup.tail]),
            alt=f"The density of {name}, with the {area} beyond {rows[0][1]} shaded.",
            note=f"The shading, where it is large enough to see, is the {area}.",
        ),
    )
    return assemble("Distribution Look-Up", [Section("Results", blocks, key="results")])


def _sentence(lookup: Lookup, name: Text) -> Text:
    both = lookup.tail == "two-sided"
    fields: dict[str, Words] = {
        "tail": "two-sided" if both else f"{lookup.tail}-tail",
        "see": say("(see {table} and {figure})", table=cite("tails"), figure=cite("curve")),
    }
    if lookup.is_quantile:
        return say(
            "For {a} {tail} probability of {p}, the critical {values} {value} {see}.",
            a="an" if lookup.tail == "upper" else "a",
            p=apa.probability(lookup.p),
            values="values were" if both else "value was",
            value=apa.stat(name, ("±" if both else "") + apa.nonzero(lookup.value)),
            **fields,
        )
    return say(
        "For {value}, the {tail} probability was {p} {see}.",
        value=apa.stat(name, max(apa.plain(lookup.value), apa.fixed(lookup.value), key=len)),
        p=apa.stat("*p*", apa.p_value(lookup.p)),
        **fields,
    )


def _exact(p: float, log_p: float) -> Words:
    """Show seven digits, or as many as the log still holds where p has underflowed."""
    if p > 1e-300 or log_p == -math.inf:
        return chance(p, apa.decimals_for(min(p, 0.5), digits=_DIGITS))
    exponent, fraction = divmod(log_p / math.log(10), 1)
    power = say("10") + styled(apa.plain(exponent), "sup")
    return power if exponent < -1e9 else f"{apa.fixed(10**fraction)} × " + power
