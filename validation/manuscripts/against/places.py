"""Plain words for a place in an analysis's JSON, since a manuscript's author has not seen it."""

from twicefit.validation import json_paths

_ROWS = {
    "coefficients": "the coefficient of",
    "step_coefficients": "the coefficient of",
    "terms": "the test of",
    "tests": "the test of",
    "joint_tests": "the joint test of",
    "anova": "the ANOVA row",
    "steps": "the model",
    "associations": "the association with",
    "adjusted_means": "the adjusted mean for",
    "contrasts": "the contrast",
    "simple_slopes": "the simple slope of",
    "separate_slopes": "the slope of",
    "equal_slopes": "the test of equal slopes for",
    "marginal_effects": "the marginal effect of",
    "cohens_d": "the standardized difference for",
    "descriptives": "the descriptive statistics of",
    "correlations": "the correlation of",
    "groups": "the group",
    "scales": "the scale",
    "predictions": "prediction",
    "permutation": "the permutation test of",
    "bootstrap": "the bootstrap of",
    "sensitivity": "the sensitivity check of",
    "sensitivity_pairs": "the sensitivity check of",
    "mediation": "the mediation’s effect",
    "mediation_paths": "the path",
    "mediation_models": "the mediation’s model of",
}
_WHOLES = {
    "fit": "the model’s fit",
    "n": "the number of cases",
    "n_read": "the number of rows",
    "n_dropped": "the number of cases left out",
}


def place_in_words(path: str, analysis: str) -> str:
    """`analysis` is its name among several. A part that is not listed here goes by its key.

    >>> place_in_words('steps."y ~ x"', "first"), place_in_words("fit.r_squared", "")
    ('the model “y ~ x” in first', 'the model’s fit, r squared')
    >>> place_in_words("diagnostics.breusch_pagan", "")
    'the diagnostics, breusch pagan'
    """
    part, *keys = json_paths.split(path) or ("result",)
    if part in _ROWS and keys:
        words = f"{_ROWS[part]} “{keys.pop(0)}”"
    else:
        words = _WHOLES.get(part, f"the {part.replace('_', ' ')}")
    words = ", ".join([words, *(key.replace("_", " ") for key in keys)])
    return f"{words} in {analysis}" if analysis else words
