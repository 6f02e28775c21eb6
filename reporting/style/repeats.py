"""Which factors are repeated measures, whose levels are conditions and not groups."""

from dataclasses import replace

from twicefit.formulas.inference.panel import is_crossed
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable

from .names import Names
from .nouns import is_a

# A factor that varies within a school or a family still divides its members into groups.
_INDIVIDUAL = (
    "(.+ )?(participant|subject|patient|person|individual|respondent|volunteer|child|infant|student"
    "|athlete|driver|listener|speaker|reader|observer|rater|animal|rat|mouse|dog|cow|bird)"
    "( (id|number))?"
)


def with_repeats(names: Names, model: Model) -> Names:
    factors = [each for each in model.variables if isinstance(each, FactorVariable)]
    individuals = [
        each
        for each in (*model.sample.clusterings, *model.absorbed_factors, *factors)
        if is_a(_INDIVIDUAL, names.variable(each))
    ]
    repeated = (v.name for units in individuals for v in model.variables if is_crossed(v, units))
    return replace(names, repeated=frozenset(repeated))
