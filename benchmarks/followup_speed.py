"""Seconds for the slow follow-up questions on Kumar and Bailey.

Run `python -m benchmarks.followup_speed`, or call `timings()` from another benchmark.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import qtlviz as qv
from qtlviz.analysis.followup.peak import Peak

QUESTIONS: dict[str, Callable[[Peak], object]] = {
    "scale comparison": qv.compare_scales,
    "bootstrap of 1,000": qv.position_intervals,
    "power curve": qv.sample_size,
}


def published_peak(name: str) -> Peak:
    """Kumar's mean QTL, or Bailey's variance QTL without the two mice that barely reared."""
    cross = qv.datasets.load(name)
    scan = partial(qv.scan_dglm, cross, permutations=0)
    if name == "kumar":
        peak = qv.choose_peak(scan("Avg_Counts"), "6", test="mqtl")
    else:
        low = cross.ids[cross.phenotypes["TOTREAR"] < 10]
        peak = qv.choose_peak(scan("TOTREAR", transform=0.25, exclude=low), "2", test="vqtl")
    return replace(peak, settings=peak.settings.replace(permutations=1000))


def warm_up(peak: Peak) -> None:
    """Compile the kernels, which happens once after installing."""
    qv.compare_scales(replace(peak, settings=peak.settings.replace(permutations=4)))
    qv.position_intervals(peak, resamples=2)
    qv.sample_size(peak, [50], simulations=2)


def timings() -> dict[tuple[str, str], tuple[float, float]]:
    """Wall and CPU seconds, by cross and question."""
    seconds = {}
    for name in ("kumar", "bailey"):
        warm_up(peak := published_peak(name))
        for question, answer in QUESTIONS.items():
            wall, cpu = time.perf_counter(), time.process_time()
            answer(peak)
            seconds[name, question] = (time.perf_counter() - wall, time.process_time() - cpu)
    return seconds


if __name__ == "__main__":
    for (cross_name, label), (wall_time, cpu_time) in timings().items():
        print(f"{cross_name:7} {label:19} {wall_time:5.2f} s ({cpu_time:.2f} s of CPU)")
