"""What an analyst would write by hand: statsmodels and six plots, with no prose or cross-check.

python script.py DATA FORMULA OUTPUT
"""

import base64
import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

path, formula, output = sys.argv[1:]
data = pd.read_csv(path)
fit = smf.ols(formula, data).fit()
influence = fit.get_influence()
standardized = influence.resid_studentized_internal

plots = [
    lambda ax: ax.scatter(data["x1"], data["y"], s=6),
    lambda ax: ax.scatter(fit.fittedvalues, fit.resid, s=6),
    lambda ax: ax.hist(fit.resid, bins=40),
    lambda ax: sm.qqplot(standardized, line="45", ax=ax),
    lambda ax: ax.scatter(fit.fittedvalues, np.sqrt(np.abs(standardized)), s=6),
    lambda ax: ax.scatter(influence.hat_matrix_diag, standardized, s=6),
]
html = fit.summary().as_html()
for plot in plots:
    figure, axes = plt.subplots()
    plot(axes)
    figure.savefig(image := io.BytesIO(), format="png")
    plt.close(figure)
    html += f'<img src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'

if output.endswith(".pdf"):
    import weasyprint

    weasyprint.HTML(string=html).write_pdf(output)
else:
    Path(output).write_text(html, encoding="utf-8")
