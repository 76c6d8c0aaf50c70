"""Genotype calls as small integers, numbered as in R/qtl."""

MISSING, AA, AB, BB, NOT_BB, NOT_AA = range(6)

LABELS = {AA: "AA", AB: "AB", BB: "BB", NOT_BB: "not BB", NOT_AA: "not AA"}
GENOTYPES = ("AA", "AB", "BB")
"""The true genotypes. A male's single X is written as the homozygote."""

X = "X"
CROSS_TYPES = ("bc", "f2", "riself", "risib", "dh", "haploid", "bcsft")
