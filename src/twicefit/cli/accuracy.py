"""twicefit accuracy"""

import twicefit

from .common import OutputPaths, Replace, command, deliver

app = command("accuracy", "accuracy -o accuracy.pdf")


@app.default
def accuracy(*, output: OutputPaths = (), replace: Replace = False) -> int:
    """Measure this installation on the NIST reference data sets; exit 1 if it is below target."""
    return 0 if deliver(lambda: twicefit.accuracy(), output, "accuracy", replace).passed else 1
