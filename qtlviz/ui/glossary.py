"""One sentence for each statistical term in the dashboard."""

from dash import html
from dash.development.base_component import Component

TERMS = {
    "qtl": "A quantitative trait locus: a stretch of the genome whose genotype affects the trait.",
    "lod": "How much better the data fit with a QTL here than without: the log10 of the "
    "likelihood ratio, so 3 means 1,000 times.",
    "p_genome": "The chance that a trait with no QTL would give a peak this high anywhere in the "
    "genome.",
    "threshold": "The LOD that a trait with no QTL passes somewhere in the genome only 5% of the "
    "time.",
    "permutations": "Scans of the data with the genomes shuffled between individuals, which show "
    "how high a peak gets by chance.",
    "interval": "The stretch around a peak where the LOD stays within 1.5 of its top, which "
    "usually holds the QTL.",
    "cm": "A centimorgan: the map distance over which about 1 meiosis in 100 has a crossover.",
    "slm": "The standard scan, which looks for a shift in the mean and assumes that everyone has "
    "the same variance.",
    "dglm": "The double generalized linear model, in which a locus can change the mean, the "
    "variance or both.",
    "lcqtl": "Latent class mapping, which asks whether hidden classes of individuals have QTL of "
    "their own.",
    "mqtl": "Whether the genotype changes the mean, allowing for any effect on the variance.",
    "vqtl": "Whether the genotype changes the variance, allowing for any effect on the mean.",
    "mvqtl": "Whether the genotype changes the mean, the variance or both.",
    "one_class": "The evidence for a QTL when one model is fitted to everyone.",
    "two_class": "The evidence for a QTL when each of two hidden classes has its own effects.",
    "kind": "Whether a peak acts on the mean, the variance or both, once a skewed scale and "
    "nearby mean QTL are allowed for.",
    "scale": "A transform applied to the trait before scanning; on a skewed scale, a change in "
    "the mean also changes the spread.",
    "family": "The distribution assumed for the trait: Gaussian for measurements, Poisson for "
    "counts.",
    "covariate": "Something other than the locus that may affect the trait, such as sex or "
    "batch, and is allowed for in the model.",
    "mean_covariate": "Allow the covariate to shift the trait's mean.",
    "variance_covariate": "Allow the covariate to change the trait's spread.",
    "transform": "Raise the trait to this power before scanning; 0 means the log.",
    "chromosomes": "Scan only these chromosomes, named with spaces between them.",
    "interactive": "A covariate that may change the QTL's effect, so that each of its groups "
    "gets an effect of its own.",
    "categorical": "A column whose numbers label groups, such as cages, and are not amounts.",
    "strata": "Groups within which individuals are shuffled for the permutations, so that each "
    "group keeps its own genomes.",
    "weights": "A column that says how precise each value is, such as the number of animals "
    "averaged for a line.",
    "step": "The spacing of the positions tested between markers; 0 tests only the markers.",
    "seed": "The number that fixes the random shuffles, so that a result can be repeated exactly.",
    "error_prob": "The assumed chance that a genotype call is wrong.",
    "map_function": "How map distance becomes a chance of recombination: Kosambi allows for "
    "interference between crossovers, and Haldane does not.",
    "mean_sd": "Each group's mean against its standard deviation: a mean QTL moves the groups "
    "sideways, and a variance QTL up or down.",
    "standard_error": "How far an estimate would typically move if the experiment were repeated.",
    "reruns": "Repeats of the whole class search on traits rebuilt with no classes, which show "
    "how much evidence arises by chance.",
    "max_qtl": "The most QTL that the stepwise search may put in one model.",
    "delta_aicc": "How much better two classes fit than one, after a penalty for their extra "
    "parameters; skew alone can make it large.",
    "posterior": "The chance that an individual belongs to a class, given its trait and genotypes.",
    "q_value": "The share of false discoveries to expect if this trait and all above it are "
    "followed up, allowing for every trait and test.",
    "verdict_q": "The latent class scan's verdict. Its q is the false-discovery rate, across "
    "traits, of the claim that one genetic model does not fit everyone.",
    "verdict_one_class": "Delta AICc is below 6: one model fits everyone.",
    "verdict_mixture_only": "Two classes fit better, but skew or subgroups that share their QTL "
    "would do that too.",
    "verdict_classes_or_variance": "One genetic model is ruled out, but a variance QTL explains "
    "the trait as well as hidden classes do.",
    "verdict_distinct_classes": "Neither one genetic model nor a variance QTL explains the "
    "trait: the classes have different QTL effects.",
    "qtl_variance": "The share of the trait's variance that the model gives to QTL, less what "
    "errors in the fitted effects would give by chance.",
    "class_threshold": "Each permutation fits and assigns the classes afresh, so these "
    "thresholds are higher than an ordinary scan's.",
    "class_only": "A peak is only within a class if the standard scan of everyone finds nothing "
    "on its chromosome.",
    "effects": "An additive effect is half the gap between the two homozygotes, and a dominance "
    "effect is how far the heterozygote lies from their midpoint.",
    "factor_share": "The share of the variation in class membership that a factor accounts for.",
    "p_adjusted": "The chance that any of the factors tried would go this well with the classes "
    "by luck.",
    "trait_correlation": "The classes are drawn from the trait, so whatever is correlated with "
    "the trait goes with the classes too, without causing them.",
    "factor_delta": "Delta AICc once this factor alone is in both models: the lower, the less "
    "there is left for classes to explain.",
    "loglik": "The natural log of how probable the data are under a model; higher is better.",
    "aicc": "A model's misfit plus a penalty for its parameters; a gap of 6 is usually read as "
    "strong evidence for the lower.",
    "skewness": "How lopsided the residuals are: 0 if symmetric, and positive for a long upper "
    "tail.",
    "kurtosis": "How heavy the residuals' tails are compared with a normal's, which has 0.",
    "normality": "A small p-value says that the residuals are not normal, so that the model has "
    "the trait's shape wrong.",
    "qq": "A Q-Q plot sets the sorted residuals against a normal sample's, so that a model that "
    "fits gives a straight line.",
    "recombination_fraction": "The share of meioses with a crossover between two markers: near 0 "
    "for neighbours, and a half for unlinked markers.",
    "distortion": "A departure of the genotype counts from the ratios that the cross should give, "
    "such as 1:2:1 in an F2.",
    "crossover": "An exchange between a parent's two chromosomes, seen as a change of genotype "
    "between neighbouring markers.",
    "influence": "How much of the peak's LOD is lost when one individual is left out and the "
    "model is fitted again.",
    "position_interval": "A stretch that usually holds the QTL: where the LOD stays near its top, "
    "where 10^LOD has most of its area, or where resampled data peak.",
    "additive": "The additive effect is half the difference between the homozygotes, and "
    "dominance is the heterozygote's distance from their midpoint.",
    "p_pointwise": "The chance of a LOD this high at one locus named in advance, which ignores "
    "the search of the genome.",
    "drop_one": "The LOD that the model loses when this QTL is dropped and the others stay.",
    "sd_ratio": "The residual SD of the most variable group over that of the least variable.",
    "holm": "The p-value after allowing, by Holm's method, for the number of covariates tested.",
    "power": "The chance that a new cross of a given size would find a QTL like this one.",
}


def term(key: str, label: object = None) -> Component:
    """A word that explains itself when pointed at or focused. `key` is one of `TERMS`."""
    sentence = TERMS[key]
    marks: dict = {"data-tip": sentence, "aria-description": sentence}
    return html.Span(str(key if label is None else label), className="term", tabIndex=0, **marks)
