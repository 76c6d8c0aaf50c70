"""Haley-Knott regression of many traits at once, each with its own missing values.

One matrix product gives every trait's sums with every genotype column. The other sums that a fit
needs depend only on who is present, so they are made once for everyone, and each pattern of
missing values subtracts its absentees.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qtlviz.stats.jit import kernel
from qtlviz.stats.linear import DEPENDENT, basis

_BLOCK = 128
"""Loci at a time, so that their genotypes stay in the processor's cache."""
_CLEARLY_ZERO, _CLEARLY_NOT = 1e-14, 1e-6
_ADDITIVE, _HETEROZYGOUS, _ONE = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Residuals:
    """Traits with the null model taken out."""

    values: np.ndarray
    """[T, n] of unit length, and zero where missing."""
    pattern: np.ndarray
    """[T] each one's row of `present`."""
    present: np.ndarray
    """[P, n]"""
    whitening: np.ndarray
    """[P, p, p] makes the null's basis orthonormal among those present."""
    sound: np.ndarray
    """[T] False where the null is nearly singular or fits nearly exactly: fit those alone."""


class ManyTraitScan:
    """The test of `RegressionScan`, for one set of loci and covariates and any number of traits.

    additive and heterozygous are [loci, n]. `columns` is 2 if the second is in the model. Each of
    `groups` [n] (the X's strata) has its own effect, and a genotype is omitted where its expected
    count among those present is below `least_count`.
    """

    def __init__(
        self,
        additive: np.ndarray,
        heterozygous: np.ndarray,
        columns: int,
        groups: np.ndarray,
        least_count: float,
        null: np.ndarray,
        interactive: np.ndarray,
        weights: np.ndarray | None,
    ) -> None:
        self.loci, n = additive.shape
        self._columns, self._least_count = columns, least_count
        self._root = np.ones(n) if weights is None else np.sqrt(weights)
        self._null = basis(null * self._root[:, None])[0]
        self._members = (groups == np.unique(groups)[:, None]).astype(float)
        terms = basis(np.c_[np.ones(n), interactive])[0].T * np.sqrt(n) * self._root
        self._multipliers = (self._members[:, None] * terms).reshape(-1, n)
        self._plain = len(self._multipliers) == 1 and weights is None

        self._sources = np.zeros((-(-self.loci // _BLOCK), n, 2, _BLOCK))
        for index, block in enumerate(self._sources):
            loci = slice(index * _BLOCK, (index + 1) * _BLOCK)
            for side, values in enumerate((additive[loci], heterozygous[loci])):
                block[:, side, : len(values)] = values.T

        # Each sum is over individuals of two sources times a weight, in `_factorise`'s order.
        added = [(k, weight) for weight in self._multipliers for k in range(columns)]
        sums = [(k, _ONE, member) for member in self._members for k in (_ADDITIVE, _HETEROZYGOUS)]
        sums += [(k, _ONE, weight * column) for k, weight in added for column in self._null.T]
        sums += [(k, j, u * v) for d, (k, u) in enumerate(added) for j, v in added[: d + 1]]
        self._factors = np.array([entry[:2] for entry in sums])
        self._weights = np.column_stack([entry[2] for entry in sums])
        self._totals = np.zeros((len(self._sources), len(sums), _BLOCK))
        for block, total in zip(self._sources, self._totals, strict=True):
            _add_sums(block, self._factors, self._weights, np.ones(n, bool), True, total)

    def residuals(self, values: np.ndarray) -> Residuals:
        """values is [T, n], with NaN where missing. Each trait needs some values."""
        mask = ~np.isnan(values)
        seen: dict[bytes, int] = {}
        firsts = [seen.setdefault(row.tobytes(), i) for i, row in enumerate(mask)]
        present, pattern = mask[list(seen.values())], np.unique(firsts, return_inverse=True)[1]
        q = self._null
        sizes, vectors = np.linalg.eigh(q.T @ (present[:, :, None] * q))
        kept = sizes > _CLEARLY_NOT
        whitening = vectors * (kept / np.sqrt(sizes.clip(min=_CLEARLY_NOT)))[:, None]

        rest = np.where(mask, values, 0)
        rest -= (rest.sum(axis=1) / mask.sum(axis=1))[:, None]
        rest *= mask * self._root
        before = np.einsum("ti,ti->t", rest, rest)
        inverse = (whitening @ whitening.transpose(0, 2, 1))[pattern]
        rest -= (inverse @ (rest @ q)[:, :, None])[:, :, 0] @ q.T
        rest *= mask
        after = np.einsum("ti,ti->t", rest, rest)
        rest /= np.sqrt(after.clip(min=np.finfo(float).tiny))[:, None]
        clear = np.count_nonzero(~kept & (sizes > _CLEARLY_ZERO), axis=1) == 0
        sound = clear[pattern] & (after > _CLEARLY_NOT * before)
        return Residuals(rest, pattern, present, whitening, sound)

    def explained(self, traits: Residuals, out: np.ndarray, places: np.ndarray) -> None:
        """Put the share of each trait's residual variance that each locus explains into
        `out[:, places]`, which must hold zeros."""
        order = np.argsort(traits.pattern, kind="stable")
        self._scan(traits, traits.values[order], traits.pattern[order], out, order, places)

    def most_explained(self, traits: Residuals, owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The highest share over loci for each of float32 rows [R, n], a permutation of the
        residuals of trait `owners` [R] that leaves every covariate where it was."""
        out, places = np.zeros((len(rows), _BLOCK)), np.arange(self.loci) % _BLOCK
        self._scan(traits, rows, traits.pattern[owners], out, np.arange(len(rows)), places)
        return out.max(axis=1)

    @cached_property
    def _single_precision(self) -> np.ndarray:
        return self._sources[:, :, : self._columns].astype(np.float32)

    def _scan(
        self,
        traits: Residuals,
        rows: np.ndarray,
        pattern: np.ndarray,
        out: np.ndarray,
        out_rows: np.ndarray,
        out_columns: np.ndarray,
    ) -> None:
        n, width = rows.shape[1], self._columns * _BLOCK
        left = rows if self._plain else rows[:, None] * self._multipliers.astype(rows.dtype)
        left = left.reshape(-1, n)
        blocks = self._sources if rows.dtype == float else self._single_precision
        cross = np.empty((len(left), width), rows.dtype)
        sizes = traits.present @ self._members.T
        for index, block in enumerate(blocks):
            np.matmul(left, block.reshape(n, -1)[:, :width], out=cross)
            _explain(
                self._sources[index],
                self._factors,
                self._weights,
                self._totals[index],
                traits.present,
                traits.whitening,
                sizes,
                self._columns,
                self._least_count,
                pattern,
                cross.reshape(len(rows), -1, _BLOCK),
                out,
                out_rows,
                out_columns[index * _BLOCK : (index + 1) * _BLOCK],
            )


@kernel(fastmath=True)
def _add_sums(
    sources: np.ndarray,
    factors: np.ndarray,
    weights: np.ndarray,
    present: np.ndarray,
    adding: bool,
    sums: np.ndarray,
) -> None:
    """To sums [M, B], add the present individuals' terms, or else subtract the absent ones'.

    Term m of individual i is weights[i, m] x sources[i, a] x sources[i, b], with a, b = factors[m].
    """
    for i in range(len(present)):
        if present[i] != adding:
            continue
        for m in range(len(factors)):
            weight = weights[i, m] if adding else -weights[i, m]
            a, b = factors[m, 0], factors[m, 1]
            if weight == 0:
                continue
            if b == _ONE:
                for locus in range(sums.shape[1]):
                    sums[m, locus] += weight * sources[i, a, locus]
            else:
                for locus in range(sums.shape[1]):
                    sums[m, locus] += weight * sources[i, a, locus] * sources[i, b, locus]


@kernel(fastmath=True)
def _factorise(
    sums: np.ndarray,
    totals: np.ndarray,
    whitening: np.ndarray,
    sizes: np.ndarray,
    columns: int,
    least_count: float,
    lower: np.ndarray,
    scale: np.ndarray,
) -> None:
    """G'G - C C' = L D L' at each locus, where C holds the added columns' products with the
    whitened null. Fills lower [D, D, B] with L and scale [D, B] with 1 / D, or with 0 for a
    column that is omitted or dependent."""
    size, block = scale.shape
    p = len(whitening)
    first_null = 2 * len(sizes)
    entry = first_null + size * p
    white = np.zeros((size, p, block))
    for d in range(size):
        for c in range(p):
            for e in range(p):
                for b in range(block):
                    white[d, c, b] += whitening[e, c] * sums[first_null + d * p + e, b]
        for j in range(d + 1):
            for b in range(block):
                lower[d, j, b] = sums[entry, b]
            for c in range(p):
                for b in range(block):
                    lower[d, j, b] -= white[d, c, b] * white[j, c, b]
            entry += 1
        for j in range(d):
            for k in range(j):
                for b in range(block):
                    lower[d, j, b] -= lower[d, k, b] * lower[j, k, b]
        for j in range(d):
            for b in range(block):
                product = lower[d, j, b]
                lower[d, j, b] = product * scale[j, b]
                lower[d, d, b] -= product * lower[d, j, b]
        group = d // (size // len(sizes))
        for b in range(block):
            balance, ab = sums[2 * group, b], sums[2 * group + 1, b]
            aa, bb = (sizes[group] - ab - balance) / 2, (sizes[group] - ab + balance) / 2
            genotypes = int(aa >= least_count) + int(ab >= least_count) + int(bb >= least_count)
            pivot = lower[d, d, b]
            usable = (genotypes >= 2 + d % columns) & (
                pivot > DEPENDENT * totals[entry - 1, b] + 1e-20
            )
            scale[d, b] = 1 / pivot if usable else 0.0


@kernel(fastmath=True)
def _explain(
    sources: np.ndarray,
    factors: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    present: np.ndarray,
    whitening: np.ndarray,
    sizes: np.ndarray,
    columns: int,
    least_count: float,
    pattern: np.ndarray,
    cross: np.ndarray,
    out: np.ndarray,
    out_rows: np.ndarray,
    out_columns: np.ndarray,
) -> None:
    """Raise out[out_rows, out_columns] to b' (L D L')^-1 b, for each b in cross [R, D, B].

    Rows with the same pattern should be adjacent, since they then share L and D.
    """
    count, size, block = cross.shape
    sums = np.empty_like(totals)
    lower, scale = np.empty((size, size, block)), np.empty((size, block))
    right, share = np.empty((size, block)), np.empty(block)
    for row in range(count):
        who = pattern[row]
        if row == 0 or who != pattern[row - 1]:
            adding = 2 * sizes[who].sum() < present.shape[1]
            for m in range(len(sums)):
                for b in range(block):
                    sums[m, b] = 0.0 if adding else totals[m, b]
            _add_sums(sources, factors, weights, present[who], adding, sums)
            _factorise(sums, totals, whitening[who], sizes[who], columns, least_count, lower, scale)
        for b in range(block):
            share[b] = 0.0
        for d in range(size):
            for b in range(block):
                right[d, b] = cross[row, d, b]
            for j in range(d):
                for b in range(block):
                    right[d, b] -= lower[d, j, b] * right[j, b]
            for b in range(block):
                share[b] += right[d, b] * right[d, b] * scale[d, b]
        for b in range(len(out_columns)):
            at = (np.uint64(out_rows[row]), np.uint64(out_columns[b]))
            out[at] = max(out[at], share[b])
