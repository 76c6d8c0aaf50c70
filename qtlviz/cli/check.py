"""`qtlviz check`."""

import json
import shlex
from typing import Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.options import READING, Files, open_cross, with_flags

_CASES_SHOWN = 10


@with_flags(READING)
def check(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print every case, as JSON.")] = False,
    **flags: Any,
) -> None:
    """Look for errors in a cross, and print each with the flag that remedies it."""
    import qtlviz as qv
    from qtlviz.analysis.remedies import shortened

    report = qv.check(cross := open_cross(files, flags))
    if as_json:
        words = ("kind", "serious", "sentence", "advice", "remedy")
        findings = [
            {word: getattr(found, word) for word in words}
            | {"cases": found.cases.to_dict("records")}
            for found in report.findings
        ]
        output.say(json.dumps({"summary": report.summary(), "findings": findings}, indent=2))
        return
    output.say(report.summary())
    for found in report.findings:
        output.say(f"\n{'Likely error' if found.serious else 'Worth a look'}: {found.sentence}")
        if len(found.cases) > 1:
            for case in found.cases.head(_CASES_SHOWN).itertuples():
                output.say(f"    {case.name}: {case.evidence}")
        if len(found.cases) > _CASES_SHOWN:
            output.say(f"    and {len(found.cases) - _CASES_SHOWN:,} more (see --json)")
        # A packed remedy counts names in the cross before any remedy, which this is not.
        text = found.remedy if flags["remedies"] else shortened(found.remedy, cross)
        output.say(f"  {found.advice}\n  --remedy {shlex.quote(text)}")
