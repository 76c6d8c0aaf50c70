"""What is kept of each trait's scans: small enough for tens of thousands of traits."""

from dataclasses import dataclass, fields

import numpy as np

TESTS = {"slm": ("slm",), "dglm": ("mqtl", "vqtl", "mvqtl"), "lcqtl": ("two_class",)}
ALPHA = 0.05
WORDS = ("scale", "flags", "kind", "verdict", "reason")


@dataclass(frozen=True, eq=False)
class Rows:
    """Arrays with a row for each trait. NaN, -1 and "" stand for what was not found out."""

    done: np.ndarray
    n: np.ndarray
    words: np.ndarray
    """[traits, WORDS]"""
    locus: np.ndarray
    """[traits, tests] the top peak's row among the loci."""
    lod: np.ndarray
    p: np.ndarray
    drawn: np.ndarray
    """[traits, tests] the number of permutations behind `p`."""
    threshold: np.ndarray
    """[traits, tests, 2] the 5% LOD on the autosomes and X, or infinity without permutations."""
    summit: np.ndarray
    """[traits, tests, chromosomes] each chromosome's highest locus."""
    summit_lod: np.ndarray
    profile: np.ndarray
    """[traits, tests, bins] the highest LOD in each bin of the genome."""
    delta_aicc: np.ndarray
    verdict_p: np.ndarray
    """[traits, 2] against null A, and against both nulls."""

    @classmethod
    def blank(cls, traits: int, tests: int, chromosomes: int, bins: int) -> "Rows":
        return cls(
            done=np.zeros(traits, bool),
            n=np.zeros(traits, int),
            words=np.full((traits, len(WORDS)), "", object),
            locus=np.full((traits, tests), -1),
            lod=np.full((traits, tests), np.nan),
            p=np.full((traits, tests), np.nan),
            drawn=np.zeros((traits, tests), int),
            threshold=np.full((traits, tests, 2), np.inf),
            summit=np.zeros((traits, tests, chromosomes), np.int32),
            summit_lod=np.zeros((traits, tests, chromosomes)),
            profile=np.zeros((traits, tests, bins), np.float16),
            delta_aicc=np.full(traits, np.nan),
            verdict_p=np.full((traits, 2), np.nan),
        )

    def word(self, name: str) -> np.ndarray:
        """One of `WORDS` for every trait, as a view that can be written to."""
        return self.words[:, WORDS.index(name)]

    def put(self, where: slice, rows: "Rows") -> None:
        # `done` goes last, so that another thread never sees half a row.
        for field in reversed(fields(self)):
            getattr(self, field.name)[where] = getattr(rows, field.name)

    def forget(self, trait: int, tests: list[int]) -> None:
        """Take back what these tests found."""
        at = (trait, tests)
        self.locus[at], self.lod[at], self.profile[at], self.summit_lod[at] = -1, np.nan, 0, 0

    def add_reason(self, trait: int, sentence: str) -> None:
        reasons = self.word("reason")
        if sentence not in reasons[trait]:
            reasons[trait] = f"{reasons[trait]} {sentence}".strip()

    def put_test(self, trait: int, test: int, row: "Rows") -> None:
        """Take one test's outcome from a longer run on that trait alone."""
        if np.isfinite(row.p[0, test]):
            for name in ("locus", "lod", "p", "drawn", "threshold"):
                getattr(self, name)[trait, test] = getattr(row, name)[0, test]
