"""Words by which a manuscript says that its numbers need not obey the plain formulas."""

from functools import lru_cache
from typing import Literal, TypeAlias

Cue: TypeAlias = Literal[
    "one-sided", "adjusted", "sphericity", "resampled", "ranks", "robust", "mixed", "steps",
    "multivariate", "partial", "comparisons", "of means",
]  # fmt: skip

_WORDS: dict[Cue, str] = {
    "one-sided": "one-sided|one-tail|one sided|one tail|1-tail|1-sided|directional test|tost|"
    "equivalence test|inferiority|onesided|onetail",
    "adjusted": "bonferroni|holm's|holm-|holm |holm)|sidak|šidák|šídák|fdr|"
    "false discovery|hochberg|multiple compar|multiple test|family-wise|familywise|fwe|"
    "corrected p|adjusted p-|adjusted p |multiplicity",
    "of means": "tukey|scheff|dunnett|howell|newman",
    "sphericity": "greenhouse|huynh|sphericity|geisser",
    "resampled": "bootstrap|permutation|monte carlo|credible|posterior dist|mcmc|profile lik|"
    "profile-lik|exact test|fisher's exact|randomization test|resampl|likelihood ratio|"
    "likelihood-ratio|hdi|hpd",
    "ranks": "spearman|kendall|wilcoxon|whitney|rank corr|rank-order|signed-rank|signed rank",
    "robust": "robust standard|robust err|robust se|heteroscedasticity-|heteroskedasticity-|"
    "cluster-robust|clustered|sandwich|newey|hc0|hc1|hc2|hc3|hc4|cr1|cr2|welch",
    "mixed": "mixed model|mixed-effect|mixed effect|multilevel|multi-level|lme4|lmer|nlme|"
    "random effect|random intercept|hierarchical linear|linear mixed",
    "steps": "hierarchical|stepwise|step 2|second step|δr|δf|f change|r² change|r2 change|"
    "additional variance|incremental|block 2",
    "multivariate": "wilks|pillai|manova|mancova|hotelling",
    "comparisons": "post hoc|post-hoc|posthoc|pairwise|comparisons|contrast |contrasts|"
    "follow-up t|simple effect|simple main|corrected|correction",
    "partial": "partial corr|partial r|pairwise del",
}


@lru_cache(maxsize=256)
def cues_in(text: str) -> frozenset[Cue]:
    """
    >>> sorted(cues_in("One-tailed tests, after Bonferroni"))
    ['adjusted', 'one-sided']
    """
    folded = f" {text.lower()}".replace("\n", " ").replace("’", "'").replace("‐", "-")
    return frozenset(
        cue
        for cue, words in _WORDS.items()
        if any(_begins_a_word(word, folded) for word in words.split("|"))
    )


def _begins_a_word(word: str, text: str) -> bool:
    position = text.find(word)
    while position > 0 and text[position - 1].isalpha():
        position = text.find(word, position + 1)
    return position > 0
