"""Linear models fitted twice, cross-checked, and written up in APA 7 style.

>>> import twicefit
>>> result = twicefit.fit("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 3, 5, 6, 6]})
>>> round(result.glance()["r_squared"].item(), 3)
0.917
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .formulas.common.errors import (
    CrossCheckError,
    DataError,
    FormulaError,
    InputError,
    ModelError,
    OutputError,
    TwicefitError,
    WrongFitWarning,
)
from .formulas.common.questions import OpenQuestionsError

if TYPE_CHECKING:
    from .analysis_files.study import run
    from .calculators.dist import dist
    from .calculators.power import power
    from .calculators.simulate import simulate
    from .calculators.summary import summary
    from .checking.checks import check
    from .comparison import compare
    from .nist import accuracy
    from .original_fit import from_statsmodels
    from .result import Result, fit

__version__ = "0.2.0"

__all__ = [
    "CrossCheckError",
    "DataError",
    "FormulaError",
    "InputError",
    "ModelError",
    "OpenQuestionsError",
    "OutputError",
    "Result",
    "TwicefitError",
    "WrongFitWarning",
    "accuracy",
    "check",
    "compare",
    "dist",
    "fit",
    "from_statsmodels",
    "power",
    "run",
    "simulate",
    "summary",
]

# Imported on first use, so that the command starts without the numerical libraries.
_MODULES = {
    "Result": "result",
    "accuracy": "nist",
    "check": "checking.checks",
    "compare": "comparison",
    "dist": "calculators.dist",
    "fit": "result",
    "from_statsmodels": "original_fit",
    "power": "calculators.power",
    "run": "analysis_files.study",
    "simulate": "calculators.simulate",
    "summary": "calculators.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'twicefit' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
