"""The flag for each Python keyword. The commands parse these, and copied commands use them."""

from pathlib import Path
from typing import Any, NamedTuple


class Flag(NamedTuple):
    """The flag for one Python keyword. A list is given by repeating it."""

    name: str
    kind: Any
    help: str
    none: str = ""
    """A flag that sets the list to be empty, where that is not the default."""


READING = {
    "cross_type": Flag("--cross-type", str, "bc, f2, riself, risib, dh, haploid or bcsft."),
    "genotypes": Flag("--genotype", list[str], "CODE=LABEL, such as B=AA or 'D=not BB'."),
    "missing": Flag("--missing", list[str], "A code for a missing value."),
    "sex": Flag("--sex", str, "The column that gives sex.", "--no-sex"),
    "direction": Flag("--direction", str, "The cross direction column.", "--no-direction"),
    "x_chr": Flag("--x-chr", str, "The X chromosome's name in the file.", "--no-x-chr"),
    "generations": Flag("--generations", str, "A bcsft's S,T: 0,5 for F5 lines."),
    "id_column": Flag("--id-column", str, "The column of IDs.", "--no-id-column"),
    "male": Flag("--male", str, "The value in the sex column that means male."),
    "reverse": Flag("--reverse", str, "The value that means the reverse direction."),
    "map_units": Flag("--map-units", str, "cM, M, Mb, kb, bp, or estimate."),
    "decimal": Flag("--decimal", str, "The decimal mark: . or ,"),
    "roles": Flag("--role", list[str], "FILE=ROLE, such as 'a.csv=genotypes rotated'."),
    "r_object": Flag("--r-object", str, "Which cross to take from an R file."),
    "add_table": Flag("--add-table", list[Path], "A file of more columns, joined by ID."),
    "remedies": Flag("--remedy", list[str], "A change to the cross, as `qtlviz check` suggests."),
}
SETTINGS = {
    "covariates": Flag(
        "--covariate", list[str], "A column or marker; by default, sex.", "--no-covariates"
    ),
    "variance_covariates": Flag(
        "--variance-covariate",
        list[str],
        "A covariate of the variance; by default, those of the mean.",
        "--no-variance-covariates",
    ),
    "interactive": Flag("--interactive", list[str], "A covariate that interacts with the QTL."),
    "family": Flag("--family", str, "gaussian (default), or poisson for counts in the DGLM."),
    "transform": Flag("--transform", str, "log, sqrt, boxcox, rank, or a power."),
    "exclude": Flag("--exclude", list[str], "The ID of an individual to leave out."),
    "step": Flag("--step", float, "The grid in cM (default 2); 0 for the markers alone."),
    "permutations": Flag("--permutations", int, "Default 1000, or 200 for lcqtl."),
    "seed": Flag("--seed", int, "Default 0."),
    "categorical": Flag("--categorical", list[str], "A numeric column that marks groups."),
    "strata": Flag("--strata", list[str], "A column to permute within."),
    "weights": Flag("--weights", str, "A column proportional to each value's precision."),
    "error_prob": Flag("--error-prob", float, "The genotyping error rate (default 0.0001)."),
    "map_function": Flag("--map-function", str, "haldane (default) or kosambi."),
    "chromosomes": Flag("--chromosome", list[str], "A chromosome to scan; by default, all."),
    "reruns": Flag("--reruns", int, "lcqtl: the most reruns under each null (default 39)."),
    "max_qtl": Flag("--max-qtl", int, "lcqtl: the most QTL in a model (default 6)."),
}
