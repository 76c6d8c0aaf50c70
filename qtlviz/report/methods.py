"""The methods paragraph of a report: enough for a reader to repeat the analysis."""

from qtlviz.analysis.covariates import covariate_names
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import joined
from qtlviz.version import __version__

_CROSS_TYPES = {
    "bc": "a backcross",
    "f2": "an F2 intercross",
    "riself": "recombinant inbred lines by selfing",
    "risib": "recombinant inbred lines by sib mating",
    "dh": "doubled haploid lines",
    "haploid": "haploid segregants",
    "bcsft": "a BC{}F{} cross",
}
_CITATIONS = {
    "dglm": "Mean-variance QTL mapping: Corty et al. (2018), and the R package vqtl.",
    "lcqtl": "Ye S, Bacher R, Keller MP, Attie AD, Kendziorski C (2017). Statistical methods for "
    "latent class quantitative trait loci mapping. Genetics.",
}


def methods_paragraph(result: ScanResult) -> str:
    """What was done to which data, in sentences fit for a paper."""
    parts = (_data, _probabilities, _model, _significance, _provenance)
    return " ".join(sentence for part in parts for sentence in part(result))


def citations(result: ScanResult) -> list[str]:
    """Whom to cite for the method and the data."""
    method = _CITATIONS.get(result.settings.method, "")
    data = f"Data: {result.cross.credit}" if result.cross.credit else ""
    return [line for line in (f"qtlviz {__version__}.", method, data) if line]


def _data(result: ScanResult) -> list[str]:
    cross, design, settings = result.cross, result.design, result.settings
    kind = _CROSS_TYPES[cross.cross_type].format(*cross.generations)
    scale = f"transformed ({design.scale})" if design.scale else "untransformed"
    sentences = [
        f"We mapped {settings.trait}, {scale}, in {design.n:,} of the {len(cross.ids):,} "
        f"individuals of {kind} typed at {len(cross.markers):,} markers."
    ]
    if settings.exclude:
        sentences.append(f"We excluded these individuals: {joined(settings.exclude)}.")
    if lacking := len(cross.ids) - design.n - len(settings.exclude):
        sentences.append(f"We left out {lacking:,} with a missing trait or covariate value.")
    if len(design.chromosomes) < len(cross.chromosomes):
        sentences.append(f"The scan covered chromosomes {joined(design.chromosomes)}.")
    return sentences


def _probabilities(result: ScanResult) -> list[str]:
    settings = result.settings
    grid = f" and every {settings.step:g} cM" if settings.step else ""
    return [
        f"Genotype probabilities at the markers{grid} came from a hidden Markov model with the "
        f"{settings.map_function.title()} map function and a genotyping error rate of "
        f"{settings.error_prob:g}."
    ]


def _model(result: ScanResult) -> list[str]:
    settings = result.settings
    mean, variance, interactive = covariate_names(result.cross, settings)

    def named(covariates: tuple[str, ...]) -> str:
        marked = [f"{n} (as groups)" if n in settings.categorical else n for n in covariates]
        return f"adjusted for {joined(marked)}" if marked else "with no covariates"

    sentences = [
        {
            "slm": f"At each locus we fitted a Haley-Knott regression, {named(mean)}.",
            "dglm": f"At each locus we fitted a {settings.family.title()} double generalized "
            f"linear model, its mean {named(mean)} and its variance {named(variance)}, and "
            "tested the genotype's effect on the mean, on the variance, and on both.",
            "lcqtl": f"At each locus we fitted one regression and a mixture of two, {named(mean)}, "
            f"and chose up to {settings.max_qtl} QTL for each by a stepwise search and the "
            "penalized generalized LOD.",
        }[settings.method]
    ]
    if interactive:
        sentences.append(f"The QTL's effect was allowed to depend on {joined(interactive)}.")
    if settings.weights:
        sentences.append(f"Individuals were weighted by {settings.weights}.")
    if len(result.design.regions) > 1 or result.design.regions[0].name == "x":
        sentences.append("The X was tested within each group of sex and cross direction.")
    return sentences


def _significance(result: ScanResult) -> list[str]:
    settings = result.settings
    if not result.maxima:
        return ["No permutations were run, so no significance is claimed."]
    where = {"autosome": "the autosomes", "x": "the X"}
    counts = [
        f"{len(values):,} permutations of {where[region]}"
        for region, values in next(iter(result.maxima.values())).items()
    ]
    strata = int(result.design.strata.max()) + 1
    named = f" (including {joined(settings.strata)})" if settings.strata else ""
    within = f", within {strata} strata{named}" if strata > 1 else ""
    sentences = [
        "Genome-wide p-values came from a generalized extreme value fit to the highest LODs of "
        f"{joined(counts)}{within}, with seed {settings.seed}. Positions have 1.5-LOD intervals."
    ]
    if getattr(result, "verdict", None):
        sentences.append(
            "The evidence for two classes (delta AICc) was calibrated by repeating the search on "
            f"up to {settings.reruns} traits rebuilt under one genetic model, and on as many "
            "rebuilt under a variance QTL."
        )
    return sentences


def _provenance(result: ScanResult) -> list[str]:
    return [
        f"We used qtlviz {__version__}; the SHA-256 hash of the data as read is "
        f"{result.cross.fingerprint}."
    ]
