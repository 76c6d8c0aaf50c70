"""Latent class verdicts on the traits of Ye et al.: `python -m benchmarks.real_traits`."""

import qtlviz as qv
from qtlviz.analysis.wording import place

INSULIN, MCP_1 = "wk10.INSULIN..ng.ml..3", "MCP.1..Monocyte.Chemoattractant.Protein.1."
TRAITS = {
    "nzo": [(name, None) for name in ("BW_24", "log_GLU_24", "INS_24", "LEP_24", "total_fat")],
    "attie": [
        (name, scale) for name in (INSULIN, "wk10.WEIGHT..g..3", MCP_1) for scale in (None, "log")
    ],
}


def main() -> None:
    print("| cross | trait | scale | delta AICc | verdict | QTL |\n" + "|---" * 6 + "|")
    for name, traits in TRAITS.items():
        cross = qv.datasets.load(name)
        for trait, scale in traits:
            result = qv.scan_lcqtl(cross, trait, transform=scale)
            verdict = f"{result.verdict}{' (a spike)' if result.caution else ''}"
            qtl = ", ".join(map(place, result.qtl["chr"], result.qtl["pos"]))
            cells = [name, trait, scale or "", f"{result.delta_aicc:.1f}", verdict, qtl]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
