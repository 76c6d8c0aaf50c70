"""The standard scan of a batch of traits in one go, with the single-trait scan's LODs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import MIN_INDIVIDUALS, X_REGION, Region
from qtlviz.analysis.strata import permutation_strata
from qtlviz.analysis.transforms import transformed
from qtlviz.analysis.triage.plan import Plan
from qtlviz.analysis.triage.rows import Rows
from qtlviz.analysis.triage.sequential import Sequential, finish
from qtlviz.cross.calls import X
from qtlviz.cross.inheritance import x_strata
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.linear import explained_to_lod
from qtlviz.stats.many_traits import ManyTraitScan, Residuals
from qtlviz.stats.resampling import permutations

_WORK_AT_ONCE = 2_000_000_000
"""In permutations times loci times individuals: about a tenth of a second."""


class Together:
    """A run's standard scans. A trait that needs more care is left to be scanned alone."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.design, self.settings = plan, plan.design, plan.settings["slm"]
        cross, design = plan.cross, plan.design
        self._scans = {region: self._scan(region) for region in design.regions}
        self._groups = [cov.covariate(cross, n, self.settings.strata) for n in self.settings.strata]
        names = cov.covariate_names(cross, self.settings)[0]
        self._has_marker = any(cov.is_marker(cross, p) for n in names for p in cov.parts(cross, n))
        columns = design.mean.shape[1] + design.interactive.shape[1]
        self._null = design.mean.to_numpy()
        plain = design.weights is None and not design.interactive.size
        self._everyone = (
            design.strata if plain and _constant_within(self._null, design.strata) else None
        )
        # With this many, no limit on covariates or their groups can apply.
        self._fewest = max(MIN_INDIVIDUALS, 2 * columns + 8)

    def run(
        self,
        rows: Rows,
        names: Sequence[str],
        values: np.ndarray,
        able: np.ndarray,
        factor: int,
        monitor: Monitor,
    ) -> np.ndarray:
        """Fill the rows of those `able` traits that suit it, and say which these are.

        values is [traits, individuals of the design]. `factor` multiplies the permutations.
        """
        n = np.count_nonzero(~np.isnan(values), axis=1)
        able = able & (n >= self._fewest)
        able &= self._everyone is not None or not self.settings.permutation_count
        able &= np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        if self._has_marker:  # Which of its columns are kept depends on who is present.
            able &= n == self.design.n
        if self.settings.transform is not None:
            values = values.copy()
            for trait in np.flatnonzero(able).tolist():
                able[trait] = self._transform(rows, trait, names[trait], values[trait])
        traits = np.flatnonzero(able)
        if not len(traits):
            return able
        residuals = {region: scan.residuals(values[traits]) for region, scan in self._scans.items()}
        explained = np.zeros((len(traits), len(self.design.loci)))
        for region, scan in self._scans.items():
            monitor.check()
            scan.explained(residuals[region], explained, region.rows)
            able[traits] &= residuals[region].sound
        self.plan.record_profiles(
            rows, traits, "slm", explained, lambda share: explained_to_lod(share, n[traits, None])
        )
        rows.n[traits] = n[traits]
        if self.settings.permutation_count:
            self._permute(rows, traits, able, values, residuals, factor, monitor)
        return able

    def _scan(self, region: Region) -> ManyTraitScan:
        design, on_x = self.design, region.name == X_REGION
        cells = np.ix_(design.genome_rows[region.rows], design.rows)
        return ManyTraitScan(
            design.genome.additive[cells],
            design.genome.heterozygous[cells],
            columns=1 if on_x else len(region.genotype_names),
            groups=x_strata(design.cross)[design.rows] if on_x else np.zeros(design.n),
            least_count=cov.LEAST_COUNT,
            null=region.mean,
            interactive=design.interactive,
            weights=design.weights,
        )

    def _transform(self, rows: Rows, trait: int, name: str, values: np.ndarray) -> bool:
        present = ~np.isnan(values)
        series, null = pd.Series(values[present], name=name), self._null[present]
        try:
            values[present], rows.word("scale")[trait] = transformed(
                series, self.settings.transform, null
            )
        except InputError:
            return False
        return bool(np.isfinite(values[present]).all())

    def _strata(self, members: np.ndarray) -> np.ndarray | None:
        """The strata of these individuals, if permuting within them moves no covariate."""
        design = self.design
        with_x = design.cross.has_x and X in design.chromosomes
        if len(members) == design.n:
            return self._everyone
        try:
            strata = permutation_strata(
                design.cross, design.rows[members], self._groups, with_x, []
            )
        except InputError:
            return None
        return strata if _constant_within(self._null[members], strata) else None

    def _permute(
        self,
        rows: Rows,
        traits: np.ndarray,
        able: np.ndarray,
        values: np.ndarray,
        residuals: dict[Region, Residuals],
        factor: int,
        monitor: Monitor,
    ) -> None:
        shuffles = {}
        for index, trait in enumerate(traits):
            members = np.flatnonzero(~np.isnan(values[trait]))
            strata = self._strata(members) if able[trait] else None
            if strata is None:
                able[trait] = False
            else:
                shuffles[index] = members, strata
        runs: dict[int, dict[str, Sequential]] = {index: {} for index in shuffles}
        for region in self._scans:
            for index, run in runs.items():
                observed = self.plan.top(rows, traits[index], "slm", region.name)[1]
                run[region.name] = Sequential(observed, factor * region.permutations)
            tests = {index: run[region.name] for index, run in runs.items()}
            self._test(region, tests, shuffles, residuals[region], monitor)
        for index, run in runs.items():
            self.plan.record_tests(rows, traits[index], "slm", run)

    def _test(
        self,
        region: Region,
        tests: dict[int, Sequential],
        shuffles: dict[int, tuple[np.ndarray, np.ndarray]],
        residuals: Residuals,
        monitor: Monitor,
    ) -> None:
        design = self.design
        at_once = int(np.clip(_WORK_AT_ONCE // (len(region.rows) * design.n), 50, 2000))

        def orders(index: int, wanted: range) -> np.ndarray:
            return permutations(shuffles[index][1], self.settings.seed, wanted.start, wanted.stop)

        def draw(wanted: dict[int, range]) -> dict[int, np.ndarray]:
            monitor.check()
            shuffled, owners = [], list[int]()
            for index, more in wanted.items():
                if len(owners) >= at_once:
                    break
                members, order = shuffles[index][0], orders(index, more[:at_once])
                block = np.zeros((len(order), design.n), np.float32)
                np.put_along_axis(block, members[order], residuals.values[index, members], axis=1)
                shuffled.append(block)
                owners += [index] * len(order)
            who = np.array(owners)
            most = self._scans[region].most_explained(residuals, who, np.concatenate(shuffled))
            return {i: explained_to_lod(most[who == i], len(shuffles[i][0])) for i in set(owners)}

        finish(tests, draw)


def _constant_within(null: np.ndarray, strata: np.ndarray) -> bool:
    first = np.unique(strata, return_index=True)[1]
    return bool((null == null[first[strata]]).all())
