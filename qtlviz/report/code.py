"""Python and shell code that repeats an analysis."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from qtlviz.analysis.settings import Settings
from qtlviz.report.flags import READING, SETTINGS, Flag


@dataclass(frozen=True)
class Source:
    """Where a cross came from: an example's name, or files and `read_cross`'s keywords."""

    example: str = ""
    files: tuple[str, ...] = ()
    """Absolute paths."""
    options: dict[str, Any] = field(default_factory=dict)
    tables: tuple[str, ...] = ()
    """Absolute paths of tables of added columns."""
    remedies: tuple[str, ...] = ()


def as_python(source: Source, settings: Settings) -> str:
    """A script that leaves the scan in `result`."""
    options = _options(settings)
    if source.example:
        opening = _call("qv.datasets.load", [repr(source.example)], {})
    else:
        opening = _call("qv.read_cross", [repr(path) for path in source.files], source.options)
    lines = ["import qtlviz as qv", "", f"cross = {opening}"]
    for path in source.tables:
        lines.append(f"cross = cross.with_phenotypes(qv.read_table({path!r}, cross.ids))")
    if source.remedies:
        lines.append(f"cross = qv.apply_remedies(cross, {list(source.remedies)!r})")
    scan = _call(f"qv.scan_{settings.method}", ["cross", repr(settings.trait)], options)
    lines += [f"result = {scan}", "print(result)"]
    if settings.permutation_count:
        lines.append("print(result.peaks())")
    return "\n".join(lines) + "\n"


def as_command(source: Source, settings: Settings) -> str:
    """A `qtlviz scan` command, quoted for a POSIX shell."""
    words = ["qtlviz", "scan", *(source.files or [source.example])]
    words += _flag("--trait", settings.trait) + _flag("--method", settings.method)
    words += _flags(SETTINGS, _options(settings))
    changes = {"add_table": source.tables, "remedies": source.remedies}
    words += _flags(READING, source.options | changes)
    return shlex.join(words)


def _options(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.to_dict().items() if key in SETTINGS}


def _call(function: str, arguments: list[str], keywords: dict[str, Any]) -> str:
    parts = [*arguments, *(f"{key}={value!r}" for key, value in keywords.items())]
    if sum(map(len, parts)) < 60:
        return f"{function}({', '.join(parts)})"
    return f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _flags(known: dict[str, Flag], keywords: dict[str, Any]) -> list[str]:
    words = []
    for key, value in keywords.items():
        flag = known[key]
        if isinstance(value, dict):
            value = [f"{code}={label}" for code, label in value.items()]
        elif key == "generations" and not isinstance(value, str):
            value = ",".join(map(str, value))
        values = value if isinstance(value, list | tuple) else [value]
        if value is False or not values:
            words += [flag.none] if flag.none else []
        elif value is not None:
            words += [word for item in values for word in _flag(flag.name, item)]
    return words


def _flag(name: str, value: object) -> list[str]:
    text = str(value)
    return [f"{name}={text}"] if text.startswith("-") else [name, text]
