"""One row for each individual: IDs, replicates, and the phenotype tables joined by ID."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qtlviz.errors import listing
from qtlviz.io.infer.conventions import token
from qtlviz.io.names import key, made_unique, match, repeated
from qtlviz.io.raw import RawCalls, RawCross
from qtlviz.io.reading import Reading, counted

_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "sd", "count"}


def individuals(raw: RawCross, reading: Reading) -> tuple[RawCalls, pd.DataFrame]:
    """The calls and the phenotypes, row for row, with distinct IDs."""
    calls, ids = raw.calls, raw.calls.individuals
    own = pd.DataFrame(index=range(len(ids))) if raw.own is None else raw.own
    if calls.ids is None:
        reading.note(f"No column gives IDs, so the individuals are numbered 1 to {len(ids):,}.")
    elif reading.id_column:
        reading.note(f"IDs are read from '{reading.id_column}'.")
    if blank := [i for i, name in enumerate(ids) if not name]:
        ids = [name or f"unnamed {i + 1}" for i, name in enumerate(ids)]
        reading.repair(
            f"{counted(len(blank), 'row')} of {calls.name} lack an ID, and are called "
            f"{listing(ids[i] for i in blank)}."
        )
    is_call = np.array([bool(token(code)) for code in calls.codes])
    tables = dict(raw.tables)
    if repeats := repeated(ids):
        if (merged := _merged_replicates(calls.cells, ids, is_call)) is not None:
            tables = {calls.name: own.set_axis(ids), **tables} if own.shape[1] else tables
            calls, ids = replace(calls, cells=merged, where=None), list(dict.fromkeys(ids))
            own = pd.DataFrame(index=range(len(ids)))
            reading.note(f"Merged the rows of {listing(repeats)}, which have the same genotypes.")
        else:
            rows = [calls.place(i, 0) for i, name in enumerate(ids) if name == repeats[0]]
            message = (
                f"Rows with different genotypes have the same ID: {listing(repeats)} "
                f"(see {' and '.join(rows[:2])})."
            )
            # Tables that list the very same IDs in the same order were made together.
            in_step = all(list(table.index) == ids for table in tables.values())
            ids = made_unique(ids)
            if not in_step:
                reading.problem(f"{message} Give each individual its own ID.", "id_column")
            else:
                tables = {name: table.set_axis(ids) for name, table in tables.items()}
                reading.repair(f"{message} The later ones are numbered, as in '{repeats[0]} (2)'.")

    index = pd.Index(ids, dtype="str", name="id")
    parts = [own.set_axis(index)]
    parts += [_aligned(name, table, index, reading) for name, table in tables.items()]
    phenotypes = _side_by_side(parts, reading)

    # Most individuals have a call among the first markers, so few whole rows are looked at.
    doubtful = np.flatnonzero(~is_call[calls.cells[:, :50]].any(axis=1))
    empty = [
        i
        for i in doubtful
        if not is_call[calls.cells[i]].any()
        and (key(ids[i]) in _SUMMARIES or phenotypes.iloc[i].isna().all())
    ]
    kept = np.setdiff1d(np.arange(len(ids)), empty)
    calls = replace(calls, ids=ids)
    if not len(kept):
        reading.fail(f"{calls.name} has no genotype calls.")
    if len(kept) == len(ids):
        return calls, phenotypes
    reading.note(
        f"Left out {counted(len(ids) - len(kept), 'row')} with no individual's data "
        f"({listing(ids[i] for i in empty)})."
    )
    return calls.rows(kept), phenotypes.iloc[kept]


def averaged(name: str, table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """One row for each ID. Each number's count and SD over the replicates become columns."""
    if table.index.is_unique:
        return table
    numbers = table.select_dtypes("number")
    groups = numbers.groupby(level=0, sort=False)
    varying = numbers.columns[(groups.max() > groups.min()).any().to_numpy()]
    words = table.drop(columns=numbers.columns).groupby(level=0, sort=False)
    shared = words.nunique() <= 1
    steady = groups.first().drop(columns=varying)
    spread = numbers[varying].groupby(level=0, sort=False)
    means = pd.concat([spread.mean(), steady, words.first().where(shared)], axis=1)[table.columns]
    extra = [groups.size().rename("replicates"), spread.count().add_suffix("_n")]
    result = pd.concat([means, *extra, spread.std().add_suffix("_sd")], axis=1)
    mixed = shared.columns[~shared.all().to_numpy(bool)]
    reading.note(
        f"{name} has several rows for {counted(int((groups.size() > 1).sum()), 'ID')} "
        f"({listing(repeated(list(table.index)), 3)}). Their numbers are averaged, with the count "
        "and SD in the columns ending _n and _sd."
        + (f" {listing(mixed)}: missing where an ID's rows differ." if len(mixed) else "")
    )
    return result.set_axis(made_unique(list(result.columns)), axis=1)


def _aligned(name: str, table: pd.DataFrame, ids: pd.Index, reading: Reading) -> pd.DataFrame:
    labels = list(table.index)
    rows = match(labels, list(ids))
    table = table[rows >= 0].set_axis(ids[rows[rows >= 0]])
    pairs = zip(np.array(labels, object)[rows >= 0], table.index, strict=True)
    if loose := {theirs: ours for theirs, ours in pairs if theirs != ours}:
        theirs, ours = next(iter(loose.items()))
        reading.note(
            f"{name}: matched {counted(len(loose), 'ID')} spelled differently from the "
            f"genotypes', such as '{theirs}' for '{ours}'."
        )
    if len(absent := ids.difference(table.index, sort=False)):
        reading.note(
            f"{name} has no row for {len(absent):,} of the {len(ids):,} genotyped individuals "
            f"({listing(absent, 3)})."
        )
    return averaged(name, table, reading).reindex(ids)


def _side_by_side(parts: list[pd.DataFrame], reading: Reading) -> pd.DataFrame:
    """A column that two tables share is kept once if they agree, and else under two names."""
    result = parts[0]
    for part in parts[1:]:
        for column in result.columns.intersection(part.columns):
            one, other = result[column], part[column]
            both = one.notna() & other.notna()
            if (one[both].astype(object) == other[both].astype(object)).all():
                result = result.assign(**{column: one.where(one.notna(), other)})
                part = part.drop(columns=column)
        result = pd.concat([result, part], axis=1) if result.shape[1] else part
    if repeats := repeated(list(result.columns)):
        reading.repair(
            f"The tables disagree on {listing(repeats)}. Both are kept, the later one as "
            f"'{repeats[0]} (2)'."
        )
    return result.set_axis(pd.Index(made_unique(list(result.columns)), dtype="str"), axis=1)


def _merged_replicates(cells: np.ndarray, ids: list[str], is_call: np.ndarray) -> np.ndarray | None:
    """One row of calls for each ID, if its rows agree wherever both have a call."""
    numbers, _ = pd.factorize(np.array(ids, object))
    merged = cells[np.unique(numbers, return_index=True)[1]]
    for row, number in zip(cells, numbers, strict=True):
        if (is_call[row] & is_call[merged[number]] & (row != merged[number])).any():
            return None
        merged[number] = np.where(is_call[row], row, merged[number])
    return merged
