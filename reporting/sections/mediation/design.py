"""The sentences on how a mediation was set up, and on what it assumes."""

from twicefit.formulas.fit.covariance import FEW_CLUSTERS
from twicefit.formulas.inference.effects import is_significant
from twicefit.formulas.inference.paths import Path
from twicefit.formulas.inference.predictors import Groups
from twicefit.formulas.resampling.indirect import Mediation
from twicefit.reporting.document.text import Text, join, say, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.frames import together
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of
from twicefit.reporting.style.prose import sentence, the
from twicefit.reporting.style.standard_errors import test_kind

from .effects import MOST_TOLD
from .wording import PathWording

_MOST_LINKS = 5


def mediation_method(mediation: Mediation, names: Names) -> Text:
    sample = mediation.decomposition.fit.model.sample
    drawn = f"whole clusters (one per {names.variable(sample.clusters)})" if sample.clusters else ""
    lost = (
        f"Of these, {apa.spelled(mediation.lost_rank)} could not estimate every path and "
        f"{'was' if mediation.lost_rank == 1 else 'were'} left out."
    )
    words = PathWording(mediation, names)
    is_simple = len(words.found.mediators) == 1
    method = say(
        "{each} mediator was the outcome of a further regression, fitted to the same {cases}. "
        "{each} indirect effect was estimated as the product of its paths, with a standard error "
        "and percentile interval from {count} bootstrap resamples of {drawn} (seed {seed}).",
        each="The" if is_simple else "Each",
        cases=names.cases,
        count=apa.count(mediation.count),
        drawn=drawn or names.cases,
        seed=mediation.seed,
    )
    return join([method, lost if mediation.lost_rank else ""])


def design(words: PathWording) -> Text:
    mediators = [words.names.variable(each) for each in words.found.mediators]
    manner = ""
    if len(mediators) > 1:
        is_chain = any(len(route) == len(mediators) for route in words.found.routes)
        manner = ", in series" if is_chain else "" if words.is_serial else ", in parallel"
    opening = say(
        "The association between {predictor} and {outcome} was divided into a direct effect and "
        "{indirect} through {mediators}{manner}.",
        predictor=the(words.predictor),
        outcome=the(words.outcome),
        indirect="indirect effects" if len(mediators) > 1 else "an indirect effect",
        mediators=series(map(the, mediators)),
        manner=manner,
    )
    varying = dict.fromkeys(_ends(words, path) for path in words.found.paths if path.is_interaction)
    moderated = say(
        "The {paths} {ends} {were} allowed to vary with {moderator}.",
        paths="paths" if len(varying) > 1 else "path",
        ends=series(varying),
        were="were" if len(varying) > 1 else "was",
        moderator=words.moderator,
    )
    return join([opening, moderated if varying else "", words.covariates()])


def links(words: PathWording) -> Text:
    """Tell the paths to and from the mediators, if they are few."""
    mediators = {each.name for each in words.found.mediators}
    told = [
        path
        for path in words.found.paths
        if path.is_interaction or (mediators & {path.source.name, path.target.name} and not path.at)
    ]
    varying = [_ends(words, path) for path in told if path.is_interaction]
    if len(told) > _MOST_LINKS or len(set(varying)) < len(varying):
        return Text()
    return join(_link(words, path) for path in told)


def _link(words: PathWording, path: Path) -> Text:
    source, target = (the(words.names.variable(each)) for each in (path.source, path.target))
    statistics = apa.estimate_statistics(path.row, words.level, decimals=words.decimals[path])
    is_clear = path.row.p_value is not None and path.row.p_value < words.alpha
    if path.is_interaction:
        verdict = "varied" if is_clear else "did not vary significantly"
        return sentence(
            f"the path {_ends(words, path)} {verdict} with {words.moderator}", statistics
        )
    is_first = path.source.name == words.source.name
    # The covariates have a sentence of their own.
    held = [
        words.names.variable(each)
        for each in path.fit.model.variables
        if each.name in words.roles - {path.source.name}
    ]
    opening = "adjusting for " + series(map(the, held)) if held else ""
    direction = "higher" if path.row.estimate > 0 else "lower"
    predictor = words.found.predictor
    if is_first and isinstance(predictor, Groups):
        pair = predictor.levels[path.part or 1], predictor.levels[0]
        this, that = (words.names.where(words.source, x, again=x is pair[1]) for x in pair)
        mean = centre_of(words.names.variable(path.target))
        claim = f"the {mean} {units.was(mean)} {direction} {this} than {that}"
        if not is_clear:
            frames = [words.names.frame(words.source, x, again=x is pair[1]) for x in pair]
            claim = f"the {mean} did not differ significantly between {together(frames)}"
    elif not is_clear:
        claim = f"{source} {units.was(source)} not significantly associated with {target}"
    else:
        sign = "positively" if path.row.estimate > 0 else "negatively"
        claim = f"{source} {units.was(source)} {sign} associated with {target}"
    return sentence(opening, claim, statistics)


def assumptions(words: PathWording) -> Text:
    sample = words.found.fit.model.sample
    mediator = "mediators" if len(words.found.mediators) > 1 else "mediator"
    opening = "These estimates describe associations"
    if not words.found.moderator and len(words.found.routes) <= MOST_TOLD:
        opening = f"These results {_verdict(words)} describe only associations"
    caveat = say(
        "{opening}. Reading them as causal assumes the stated order of the variables, no "
        "unmeasured confounding, no measurement error in the {mediator}, and no "
        "interaction between the predictor and the {mediator}.",
        opening=opening,
        mediator=mediator,
    )
    caveat = join([caveat, _interaction(words)])
    if sample.clusters and len(sample.clusters.levels) < FEW_CLUSTERS:
        few = apa.counted(len(sample.clusters.levels), "cluster")
        return caveat + f" With only {few}, the bootstrap intervals may be too narrow."
    return caveat


def _verdict(words: PathWording) -> str:
    indirect = words.effects("indirect")
    clear = dict.fromkeys(each.routes[0] for each in indirect if words.excludes_zero(each))
    if not clear:
        return "give no clear evidence of mediation, and they"
    # Serial routes would run into one another.
    is_named = len(words.found.routes) > 1 and not (words.is_serial and len(clear) > 1)
    routes = f" {series(map(words.through, clear))}" if is_named else ""
    return f"are consistent with mediation{routes}, although they"


def _interaction(words: PathWording) -> Text:
    if not (test := words.found.interaction):
        return Text()
    subject = "that interaction was"
    if len(words.found.mediators) > 1:
        subject = "those interactions, tested jointly, were"
    statistics = apa.f_test(test, words.alpha, test_kind(test, words.found.fit.errors))
    opening = f"when added to the model of {the(words.outcome)}"
    if not is_significant(test, words.level):
        return sentence(opening, f"{subject} not significant", statistics)
    consequence = "so the division into direct and indirect effects is only approximate"
    return sentence("however", opening, f"{subject} significant", statistics, consequence)


def _ends(words: PathWording, path: Path) -> str:
    return f"from {words.names.variable(path.source)} to {words.names.variable(path.target)}"
