"""The literature behind the methods that a report used."""

from dataclasses import dataclass, replace

from twicefit.formulas.fit.covariance import Covariance
from twicefit.reporting.document.assembly import wording_of
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Text, join, say


@dataclass(frozen=True)
class Work:
    citation: str
    entry: str
    """A template: *this* is italic."""
    doi: str = ""


STATSMODELS = Work(
    "Seabold & Perktold, 2010",
    "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling with "
    "Python. In S. van der Walt & J. Millman (Eds.), *Proceedings of the 9th Python in Science "
    "Conference* (pp. 92–96).",
    "10.25080/Majora-92bf1922-011",
)
ROBUST = Work(
    "MacKinnon & White, 1985",
    "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. *Journal of Econometrics*, *29*(3), "
    "305–325.",
    "10.1016/0304-4076(85)90158-7",
)
CLUSTERS = Work(
    "Cameron & Miller, 2015",
    "Cameron, A. C., & Miller, D. L. (2015). A practitioner’s guide to cluster-robust inference. "
    "*Journal of Human Resources*, *50*(2), 317–372.",
    "10.3368/jhr.50.2.317",
)
FEW_CLUSTERS = Work(
    "Pustejovsky & Tipton, 2018",
    "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance "
    "estimation and hypothesis testing in fixed effects models. *Journal of Business & Economic "
    "Statistics*, *36*(4), 672–683.",
    "10.1080/07350015.2016.1247004",
)
FIXED_EFFECTS = Work(
    "Bergé, 2018",
    "Bergé, L. (2018). *Efficient estimation of maximum likelihood models with multiple "
    "fixed-effects: The R package FENmlm* (CREA Discussion Paper No. 2018-13). University of "
    "Luxembourg.",
)
SERIAL = Work(
    "Newey & West, 1987",
    "Newey, W. K., & West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity and "
    "autocorrelation consistent covariance matrix. *Econometrica*, *55*(3), 703–708.",
    "10.2307/1913610",
)
DIAGNOSTICS = Work(
    "Fox, 2016",
    "Fox, J. (2016). *Applied regression analysis and generalized linear models* (3rd ed.). Sage.",
)
TUKEY = Work(
    "Kramer, 1956",
    "Kramer, C. Y. (1956). Extension of multiple range tests to group means with unequal numbers "
    "of replications. *Biometrics*, *12*(3), 307–310.",
    "10.2307/3001469",
)
HOLM = Work(
    "Holm, 1979",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
    "Journal of Statistics*, *6*(2), 65–70.",
)
REGIONS = Work(
    "Johnson & Neyman, 1936",
    "Johnson, P. O., & Neyman, J. (1936). Tests of certain linear hypotheses and their application "
    "to some educational problems. *Statistical Research Memoirs*, *1*, 57–93.",
)
PERMUTATION = Work(
    "Freedman & Lane, 1983",
    "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported significance "
    "levels. *Journal of Business & Economic Statistics*, *1*(4), 292–298.",
    "10.1080/07350015.1983.10509354",
)
BOOTSTRAP = Work(
    "Efron & Tibshirani, 1993",
    "Efron, B., & Tibshirani, R. J. (1993). *An introduction to the bootstrap*. Chapman & Hall.",
)
MEDIATION = Work(
    "Hayes, 2022",
    "Hayes, A. F. (2022). *Introduction to mediation, moderation, and conditional process "
    "analysis: A regression-based approach* (3rd ed.). Guilford Press.",
)
_WORKS = (
    STATSMODELS, ROBUST, CLUSTERS, FEW_CLUSTERS, FIXED_EFFECTS, SERIAL, DIAGNOSTICS,
    TUKEY, HOLM, REGIONS, PERMUTATION, BOOTSTRAP, MEDIATION,
)  # fmt: skip


def references_section(method: Section) -> Section:
    """List exactly the works that the Method cites."""
    text = wording_of(method.blocks)
    cited = sorted((work for work in _WORKS if work.citation in text), key=lambda work: work.entry)
    entries = (join([say(w.entry), w.doi and f"https://doi.org/{w.doi}"]) for w in cited)
    paragraphs = tuple(Paragraph(entry, role="reference") for entry in entries)
    return Section("References", paragraphs, key="references")


def with_source(phrase: Text, errors: Covariance) -> Text:
    """Cite a kind of standard error inside the parentheses that end its name."""
    if errors.is_classical:
        return phrase
    work = {"cr1": CLUSTERS, "cr2": FEW_CLUSTERS, "hac": SERIAL}.get(errors.kind, ROBUST)
    *start, end = phrase.spans
    return Text((*start, replace(end, text=f"{end.text.removesuffix(')')}; {work.citation})")))
