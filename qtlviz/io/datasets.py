"""Example crosses: simulated ones that ship with qtlviz, and published ones fetched once."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from qtlviz.errors import InputError, unknown
from qtlviz.runtime.folders import bundled, cache_folder

if TYPE_CHECKING:
    from qtlviz.cross.cross import Cross

_GITHUB = "https://raw.githubusercontent.com"
_CORTY = (
    f"{_GITHUB}/rcorty/mvqtl_reanalyses_Bailey_Kumar_supporting_files"
    "/e07404a808c2f587e58926da1370840ae85156a8"
)
_QTL2DATA = f"{_GITHUB}/rqtl/qtl2data/502f9627ecc72876d93de3b66439527ec3914536"
_QTL2 = f"{_GITHUB}/rqtl/qtl2/b28ad12c268fe107c1e537d0d29abf41fecd316d/inst/extdata"
_SIMULATED = "Simulated with qtlviz."


@dataclass(frozen=True)
class Dataset:
    """An example, with the trait and the method to try first. A teaching cross has no `url`."""

    file: str
    description: str
    credit: str
    trait: str
    method: str = "slm"
    url: str = ""
    sha256: str = ""


CATALOGUE = {
    "variance_qtl": Dataset(
        "variance_qtl.csv",
        "A simulated F2 with a QTL that changes the spread, which the standard scan misses",
        _SIMULATED,
        "activity",
        "dglm",
    ),
    "ordinary_qtl": Dataset(
        "ordinary_qtl.csv", "A simulated F2 with QTL that shift the mean", _SIMULATED, "body_weight"
    ),
    "hidden_classes": Dataset(
        "hidden_classes.csv",
        "A simulated F2 with two hidden classes, each with QTL of its own",
        _SIMULATED,
        "glucose",
        "lcqtl",
    ),
    "kumar": Dataset(
        "kumar.csv",
        "C57BL/6J x 6N F2: activity, with a QTL on chr 6 for both mean and variance",
        "Kumar et al. 2013; Mouse Phenome Database.",
        "Avg_Counts",
        "dglm",
        f"{_CORTY}/1_Kumar2014.csv",
        "b673f890af12dcda26eabdf5996e26078848ab0e4cd23297bb259e099a6ac244",
    ),
    "bailey": Dataset(
        "bailey.csv",
        "C57BL/6J x C58/J F2: behaviour, with a variance QTL on chr 2",
        "Bailey et al. 2008; Mouse Phenome Database.",
        "TOTREAR",
        "dglm",
        f"{_CORTY}/4_Bailey2008.csv",
        "a102046f15faae253a93b8c6f2afee9b7fea49fe1a0d68f0ef0fcba783b66c0a",
    ),
    "nzo": Dataset(
        "nzo.csv",
        "NZO x NON backcross: obesity and diabetes",
        "Reifsnyder et al. 2000; from the R package cape.",
        "log_GLU_24",
        "lcqtl",
        f"{_GITHUB}/cran/cape/e026435e2d7bd44440d1aff08361affdae273fd0"
        "/demo/demo_qtl/data/NON_NZO_Reifsnyder_pgm_CAPE_num.csv",
        "eeb3dfad7d41d8273be74499c63ae607de21962d1fb10d36b2b8d0c0724950f7",
    ),
    "b6btbr": Dataset(
        "b6btbr.zip",
        "B6 x BTBR F2: insulin in 544 mice at 2,057 markers",
        "Attie lab; Tian et al. 2015.",
        "log10_insulin_10wk",
        "slm",
        f"{_QTL2DATA}/B6BTBR/b6btbr.zip",
        "309ccc215b0abe3c62e332d3d4ea0686da2e79907e567e14eea5ec7935a5a159",
    ),
    "attie": Dataset(
        "attie.RData",
        "B6 x BTBR F2 with its clinical traits",
        "Attie lab and B. Yandell.",
        "liver.TG",
        "slm",
        f"{_GITHUB}/kbroman/B6BTBR07a/ca0c61278efaabc64fc9ad2f5df63daa9cce49c5/data/B6BTBR07a.RData",
        "390770054874a16e04124f772330570b8edd33ba76f22fbd2bb94e8010611177",
    ),
    "bxd": Dataset(
        "bxd.zip",
        "BXD recombinant inbred mice: 198 strains and 5,806 traits",
        "GeneNetwork.",
        "11280",
        "slm",
        f"{_QTL2DATA}/BXD/bxd.zip",
        "64a5287f0fdbe67ba8313b0a63748cdb68e5cea3ba6c430c675ce4429cf140a7",
    ),
    "iron": Dataset(
        "iron.zip",
        "A mouse F2 with both sexes and directions: iron in the liver and spleen",
        "Grant et al. 2006.",
        "liver",
        "slm",
        f"{_QTL2}/iron.zip",
        "125d037dca211459946114891b8c2d98f71aa6925ebfb1472e9b46a88c3623b6",
    ),
    "grav2": Dataset(
        "grav2.zip",
        "Selfed Arabidopsis lines: root gravitropism over time",
        "Moore et al. 2013.",
        "T240",
        "slm",
        f"{_QTL2}/grav2.zip",
        "de1079f864c1654c97e7ff916a00ad97e09615f34984a1a3ad548e0de5400ae3",
    ),
    "hyper": Dataset(
        "hyper.RData",
        "A selectively genotyped mouse backcross: blood pressure",
        "From R/qtl's examples.",
        "bp",
        "slm",
        f"{_GITHUB}/kbroman/qtl/a28f38654d5747eae4c2e95e8ee4ed97869bfe9f/data/hyper.RData",
        "881cebf7cc1b66886f2873099b6d0b87cb4c996f3552de2f97e9da24542609dc",
    ),
}


def load(name: str) -> "Cross":
    """An example from `CATALOGUE`, with its authors in `cross.credit`."""
    from qtlviz.io.read import read_cross

    file, name = path(name), _known(name)
    return read_cross(file).replace(name=name, credit=CATALOGUE[name].credit)


def path(name: str) -> Path:
    """An example's file: bundled, in the folder named by QTLVIZ_DATA, or else downloaded once."""
    entry = CATALOGUE[_known(name)]
    if not entry.url:
        return bundled("data") / entry.file
    folder = os.environ.get("QTLVIZ_DATA")
    if folder and (local := Path(folder).expanduser() / entry.file).is_file():
        return local
    return _fetched(entry)


def _known(name: str) -> str:
    if (folded := str(name).strip().casefold()) not in CATALOGUE:
        raise unknown("example", name, CATALOGUE)
    return folded


def _fetched(entry: Dataset) -> Path:
    import pooch
    from requests import HTTPError, RequestException

    folder = cache_folder() / "datasets"
    by_hand = f"Save {entry.url} as {entry.file} in a folder, and set QTLVIZ_DATA to that folder."
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(entry.url, f"sha256:{entry.sha256}", entry.file, folder))
    except HTTPError as error:
        cause = f"the server answered {getattr(error.response, 'status_code', 'with an error')}"
    except RequestException:
        cause = "this computer seems to be offline"
    except OSError as error:
        cause = f"it cannot be saved in {folder} ({error.strerror or error})"
    except ValueError:
        cause = "what arrived is not the published file"
    raise InputError(f"{entry.file} could not be downloaded: {cause}. {by_hand}")
