"""Makes the teaching crosses and their truth. Run `python data/generate.py` to make them again."""

import json
from pathlib import Path
from typing import Any

import numpy as np

import qtlviz as qv
from qtlviz.cross.simulate import MOUSE_X_LENGTH, even_map, simulate_genotypes, with_traits

HERE = Path(__file__).parent
Truth = dict[str, Any]


def f2(n: int, loci: list[tuple[str, float]], rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    markers = even_map(spacing=10, x_length=MOUSE_X_LENGTH)
    return simulate_genotypes(n, "f2", markers, loci, seed=rng, missing=0.01)


def ordinary_qtl(rng: np.random.Generator) -> tuple[qv.Cross, Truth]:
    n = 250
    cross, x = f2(n, [("4", 42.0), ("11", 25.0), ("7", 55.0)], rng)
    weight = 26 + 4 * cross.is_male + 1.6 * x[:, 0] + 1.3 * x[:, 1] + rng.normal(0, 2, n)
    insulin = np.exp(0.3 * cross.is_male + 0.45 * x[:, 2] + rng.normal(0, 0.55, n))
    tail = rng.normal(85, 4, n)
    cross = with_traits(
        cross, body_weight=weight.round(1), insulin=insulin.round(3), tail_length=tail.round(1)
    )
    return cross, {
        "body_weight": [
            {"chr": "4", "pos": 42.0, "kind": "mean", "additive": 1.6},
            {"chr": "11", "pos": 25.0, "kind": "mean", "additive": 1.3},
        ],
        "insulin": [{"chr": "7", "pos": 55.0, "kind": "mean", "additive_on_log_scale": 0.45}],
        "tail_length": [],
    }


def variance_qtl(rng: np.random.Generator) -> tuple[qv.Cross, Truth]:
    n = 300
    cross, x = f2(n, [("6", 32.0), ("13", 40.0), ("2", 61.0)], rng)
    spread = 8 * np.exp(0.45 * x[:, 0])
    activity = 60 - 6 * cross.is_male + 3.2 * x[:, 1] + spread * rng.normal(size=n)
    rearing = rng.poisson(np.exp(3.4 + 0.15 * x[:, 2] + rng.normal(0, 0.15, n)))
    return with_traits(cross, activity=activity.round(1), rearing=rearing), {
        "activity": [
            {"chr": "6", "pos": 32.0, "kind": "variance", "log_sd": 0.45},
            {"chr": "13", "pos": 40.0, "kind": "mean", "additive": 3.2},
        ],
        "rearing": [{"chr": "2", "pos": 61.0, "kind": "mean", "additive_on_log_scale": 0.15}],
    }


def hidden_classes(rng: np.random.Generator) -> tuple[qv.Cross, Truth]:
    n = 400
    cross, x = f2(n, [("3", 48.0), ("9", 33.0)], rng)
    infected = rng.random(n) < 0.4
    genetic = np.where(infected, 30 + 21 * x[:, 0], -14 * x[:, 0] + 12 * x[:, 1])
    glucose = 150 + 8 * cross.is_male + genetic + rng.normal(0, 11, n)
    cross = with_traits(
        cross,
        glucose=glucose.round(1),
        antibody_titre=(2 + 3.5 * infected + rng.normal(0, 0.5, n)).round(2),
        body_weight=(26 + 4 * cross.is_male + rng.normal(0, 2, n)).round(1),
        age_days=rng.integers(63, 78, n),
    )
    return cross, {
        "glucose": [
            {"chr": "3", "pos": 48.0, "kind": "class", "infected": 21.0, "healthy": -14.0},
            {"chr": "9", "pos": 33.0, "kind": "class", "infected": 0.0, "healthy": 12.0},
        ],
        "antibody_titre": [],
        "body_weight": [],
        "age_days": [],
    }


def main() -> None:
    truth = {}
    for seed, make in enumerate([ordinary_qtl, variance_qtl, hidden_classes]):
        cross, truth[make.__name__] = make(np.random.default_rng(seed))
        qv.write_csv(cross, HERE / f"{make.__name__}.csv")
    (HERE / "truth.json").write_text(json.dumps(truth, indent=2) + "\n")


if __name__ == "__main__":
    main()
