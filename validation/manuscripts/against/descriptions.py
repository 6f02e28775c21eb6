"""What an author would call a part of an analysis's JSON."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_PARTS = {
    "coefficients": "the coefficient of {}",
    "step_coefficients": "the coefficient of {}",
    "effect_sizes": "the effect size of {}",
    "associations": "the association with {}",
    "terms": "the test of {}",
    "joint_tests": "the test of {}",
    "anova": "the ANOVA row “{}”",
    "steps": "step {}",
    "adjusted_means": "the adjusted mean for {}",
    "contrasts": "the comparison {}",
    "correlations": "the correlation of {}",
    "descriptives": "the descriptive statistics of {}",
    "groups": "the group {}",
    "counts": "the count of {}",
    "sensitivity": "the sensitivity analysis of {}",
    "diagnostics": "the check of assumptions: {}",
    "tests": "the test of {}",
    "simple_slopes": "the simple slope of {}",
    "separate_slopes": "the slope of {}",
    "equal_slopes": "the test of equal slopes for {}",
    "marginal_effects": "the marginal effect of {}",
    "scaled_odds_ratios": "the odds ratio of {}",
    "cohens_d": "the standardized difference for {}",
    "scales": "the scale {}",
    "predictions": "prediction {}",
    "permutation": "the permutation test of {}",
    "bootstrap": "the bootstrap of {}",
    "sensitivity_pairs": "the sensitivity analysis of {}",
    "mediation": "the mediation’s effect {}",
    "mediation_paths": "the path {}",
    "mediation_models": "the mediation’s model of {}",
    "fit": "the whole model",
    "r_squared_interval": "the whole model",
}


def described(steps: Sequence[str], labels: Mapping[str, Any], analysis: str) -> str:
    """
    >>> described(["step_coefficients", "wt | step 2"], {"wt": "weight"}, "cars")
    'the coefficient of weight, step 2 in “cars”'
    >>> described(["simple_slopes", "dose:sex[male]"], {}, "")
    'the simple slope of dose × sex (male)'
    """
    family, *inner = steps or ["sample"]
    if family == "diagnostics":
        inner = [step.replace("_", " ") for step in inner]
    if inner == ["(Intercept)"] and family == "coefficients":
        family, inner = "intercept", []
    names = ", ".join(_term(step, labels) for step in inner)
    if family in _PARTS and (names or "{}" not in _PARTS[family]):
        words = _PARTS[family].format(names)
    else:
        words = ": ".join(filter(None, [f"the {family.replace('_', ' ')}", names]))
    return f"{words} in “{analysis}”" if analysis else words


def _term(term: str, labels: Mapping[str, Any]) -> str:
    term = re.sub(r"\[([^][]*)\]", r" (\1)", term.replace("(Intercept)", "the intercept"))
    for sign, words in {" | ": ", ", ":": " × ", "=": " = ", " - ": " − "}.items():
        term = term.replace(sign, words)
    return re.sub(r"[\w.]+", lambda word: str(labels.get(word[0], word[0])), term)
