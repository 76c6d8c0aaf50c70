"""Latent class QTL mapping, in the steps of Ye et al. (2017), and then a calibrated verdict."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd

from qtlviz.analysis import lcqtl_profile, slm
from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.lcqtl_checks import require_fittable, spike
from qtlviz.analysis.lcqtl_classes import describe, qtl_variance, term_names
from qtlviz.analysis.lcqtl_grid import LN10, STRATA, Grids, Scores
from qtlviz.analysis.lcqtl_labels import final_fits
from qtlviz.analysis.lcqtl_positions import placed
from qtlviz.analysis.lcqtl_profile import Profile
from qtlviz.analysis.lcqtl_result import ALPHA, LcqtlResult, Model
from qtlviz.analysis.lcqtl_search import Loci, Search
from qtlviz.analysis.lcqtl_verdict import judged
from qtlviz.analysis.settings import Settings
from qtlviz.cross import maps
from qtlviz.cross.cross import Cross
from qtlviz.runtime.monitor import Monitor, Progress, watching
from qtlviz.runtime.pool import single_threaded_blas
from qtlviz.stats import linear
from qtlviz.stats.mixture import aicc, parameter_count
from qtlviz.stats.significance import Tail, region_alpha

__all__ = ["LcqtlResult", "add_verdict", "choose_models", "run", "scan_profiles"]


def run(cross: Cross, settings: Settings, monitor: Monitor) -> LcqtlResult:
    design = prepare(cross, settings)
    grids = Grids(design)
    if not settings.permutation_count:
        return scan_profiles(grids, monitor.part(0, 1, "Scanning"))[0]
    end = 0.7 if settings.reruns else 1.0

    # Step 1: the gLOD at each locus, for one class and for two, and its maxima under permutation.
    result, profiles = scan_profiles(grids, monitor.part(0, 0.1 * end, "Scanning"))
    parts = slm.region_monitors(design, monitor.part(0.1 * end, 0.8 * end, "Permuting"))
    maxima = {
        region.name: lcqtl_profile.permuted_maxima(design, profile, 0, region.permutations, part)
        for region, profile, part in zip(design.regions, profiles, parts, strict=True)
    }
    part = monitor.part(0.8 * end, end, "Scanning the classes")
    result = choose_models(result, grids, profiles, maxima, part)
    return judged(result, grids, monitor.part(end, 1)) if settings.reruns else result


def choose_models(
    result: LcqtlResult,
    grids: Grids,
    profiles: list[Profile],
    maxima: dict[str, pd.DataFrame],
    monitor: Monitor | None = None,
) -> LcqtlResult:
    """The paper's steps 2 to 6, given step 1's profiles and each region's permutations.

    The monitor is for the permutations within the classes, which are left out without one.
    """
    design = grids.design
    thresholds = {test: _thresholds(design, maxima, test) for test in result.tests}

    # Steps 2 to 4: candidate peaks, stepwise selection by BIC, and the best model by p-gLOD.
    # The two-class search also starts from the one-class model's QTL.
    mixture = profiles[0].mixture
    if len(mixture.basis) > grids.covariates.shape[1]:  # Only the X was scanned.
        mixture = lcqtl_profile.mixture_of(design.y, grids.covariates)
    lod_scores = Scores(grids.anchors, result.lod["one_class"].to_numpy()[grids.anchors])
    glod_scores = Scores.joined([profile.scores for profile in profiles])
    one = Search(grids, mixture, "one_class", lod_scores, thresholds)
    two = Search(grids, mixture, "two_class", glod_scores, thresholds)
    chosen_one = one.best()
    chosen_two = two.best(start=chosen_one)
    loci_one, loci_two = placed(one, chosen_one), placed(two, chosen_two)

    # Step 5: the AICc of both final models. If either has an X QTL, both get the X strata.
    strata = (STRATA,) if grids.needs_strata(loci_one + loci_two) else ()
    terms_one, terms_two = strata + loci_one, strata + loci_two
    pooled = linear.fit(design.y, matrix_one := grids.matrix(terms_one))
    start = mixture.in_trait_units(two.solution(loci_two))
    mixed, labelled = final_fits(grids, terms_two, start)

    # Step 6: assign each individual to its likelier class, and scan each class.
    classes = describe(grids, terms_two, labelled, monitor)

    covariates = term_names(grids, terms_one)[1]
    explained = qtl_variance(matrix_one, covariates, pooled.coefficients, pooled.covariance)
    fit_one = (matrix_one, pooled.loglik, parameter_count(pooled.rank, 1))
    fit_two = (mixed.design, mixed.loglik, mixed.parameters)
    models = {
        "one_class": _model(
            result, one, chosen_one, loci_one, *fit_one, explained / design.y.var()
        ),
        "two_class": _model(result, two, chosen_two, loci_two, *fit_two, classes.qtl_variance),
    }
    notes = () if mixed.converged else ("The final two-class fit did not converge.",)
    return replace(
        result,
        maxima={
            test: {region: table[test].to_numpy() for region, table in maxima.items()}
            for test in result.tests
        },
        grid_thresholds=thresholds,
        models=models,
        classes=classes,
        notes=result.notes + notes,
    )


def add_verdict(
    result: LcqtlResult,
    reruns: int = Settings.reruns,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> LcqtlResult:
    """The result that the same scan with this many reruns would give, without scanning again."""
    if not (reruns and result.models):
        return result
    result = replace(result, settings=result.settings.replace(reruns=reruns))
    require_fittable(result.design)
    with watching(progress, cancel) as monitor, single_threaded_blas():
        return judged(result, Grids(result.design), monitor)


def scan_profiles(grids: Grids, monitor: Monitor) -> tuple[LcqtlResult, list[Profile]]:
    """A result with only its curves, and each region's fits for the later steps."""
    design = grids.design
    require_fittable(design)
    profiles = lcqtl_profile.profiles(grids, monitor)
    lod = slm.profile(design, monitor.silent())
    glod, one, two = np.empty((3, len(lod)))
    for profile in profiles:
        rows = profile.grid.region.rows
        glod[rows], two[rows] = profile.glod, profile.loglik
        one[rows] = profile.mixture.null.one_class[0] + LN10 * lod[rows]
    notes = design.notes + ((caution,) if (caution := spike(design)) else ())
    if failed := int(np.isnan(two).sum()):
        notes += (f"The two-class fit did not converge at {failed:,} loci, which are left blank.",)
    result = LcqtlResult(
        cross=design.cross,
        settings=design.settings,
        lod=design.loci.assign(one_class=lod, two_class=glod),
        maxima={},
        notes=notes,
        loglik=design.loci.assign(one_class=one, two_class=two),
        caution=caution,
    )
    return result, profiles


def _thresholds(design: Design, maxima: dict[str, pd.DataFrame], test: str) -> dict[str, float]:
    """T by region: the genome-wide 5% point of the maximum over the grid."""
    length = sum(region.length for region in design.regions)
    return {
        region.name: Tail(maxima[region.name][f"{test}_grid"].to_numpy()).lod(
            region_alpha(ALPHA, region.length / length)
        )
        for region in design.regions
    }


def _model(
    result: LcqtlResult,
    search: Search,
    chosen: Loci,
    loci: Loci,
    matrix: np.ndarray,
    loglik: float,
    parameters: int,
    explained: float,
) -> Model:
    rows = result.lod.iloc[list(loci)].reset_index(drop=True)
    places = zip(rows["chr"], rows["pos"], strict=True)
    nearest = [maps.nearest_marker(result.cross.markers, *where) for where in places]
    qtl = rows[["chr", "pos"]].assign(marker=nearest, lod=rows[search.test])
    return Model(
        loci=loci,
        qtl=qtl.astype({"marker": "str"}),
        matrix=matrix,
        loglik=loglik,
        parameters=parameters,
        aicc=aicc(loglik, parameters, len(matrix)),
        glod=search.glod(loci),
        p_glod=search.p_glod(chosen),
        qtl_variance=explained,
    )
