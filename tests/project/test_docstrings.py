import doctest
import importlib
import pkgutil

import twicefit


def test_docstring_examples_run():
    names = [module.name for module in pkgutil.walk_packages(twicefit.__path__, "twicefit.")]
    outcomes = {
        name: doctest.testmod(importlib.import_module(name)) for name in ["twicefit", *names]
    }
    assert sum(outcome.attempted for outcome in outcomes.values()) > 30
    assert not [name for name, outcome in outcomes.items() if outcome.failed]
