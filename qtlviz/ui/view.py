"""The view: everything that a tab shows, held in its URL."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode

from qtlviz.analysis.settings import Settings
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.ui import crosses

_SETTINGS = {field.name: field for field in dataclasses.fields(Settings)}
_OWN = ("page", "locus", "zoom", "axis", "group", "overlay", "tables", "remedies")
_LISTS = {"overlay", "tables", "remedies"}
_LISTS |= {name for name, field in _SETTINGS.items() if "tuple" in str(field.type)}


class Locus(NamedTuple):
    chr: str
    pos: float


@dataclass(frozen=True)
class View:
    """Change one with `set`, and read a page's own state with `get` or `number`."""

    key: str
    """Which cross; see `crosses`."""
    settings: Settings
    page: str = "scan"
    locus: Locus | None = None
    """None means the top peak."""
    zoom: str | None = None
    """The one chromosome on show."""
    axis: str = "lod"
    """Or "p"."""
    group: str | None = None
    """What colours individuals; see `analysis.locus.grouping`. None chooses."""
    overlay: tuple[str, ...] = ()
    """Other traits drawn in the scan."""
    tables: tuple[str, ...] = ()
    """Stored tables of added columns, by key."""
    remedies: tuple[str, ...] = ()
    """Changes made to the cross, in order."""
    extras: tuple[tuple[str, str], ...] = ()
    """Any other names in the URL. Those that start with "dialog" go when the dialog closes."""

    @classmethod
    def of(cls, key: str, **changes: Any) -> "View":
        """The view in which a cross opens."""
        return cls(key, crosses.opening_settings(key)).set(**changes)

    @classmethod
    def parse(cls, query: str) -> "View":
        values: dict[str, Any] = {
            name: [item for item in items if item] if name in _LISTS else items[-1]
            for name, items in parse_qs(query.removeprefix("?"), True).items()
        }
        key = values.pop("cross", None) or crosses.DEFAULT_KEY
        view = cls(key, Settings(values["trait"])) if "trait" in values else cls.of(key)
        return view.set(**values)

    def query(self) -> str:
        """The part of the URL after the "?"."""
        own = {name: v for name in _OWN if (v := getattr(self, name)) != getattr(View, name)}
        if self.locus:
            own["locus"] = f"{self.locus.chr}@{self.locus.pos:.10g}"
        values = {"cross": self.key, **self.settings.to_dict(), **own, **dict(self.extras)}
        # An empty list differs from a default, so it is written as an empty value.
        values = {name: "" if value == [] else value for name, value in values.items()}
        return urlencode(values, doseq=True, safe=":@,")

    @property
    def cross(self) -> Cross:
        """The cross, with the tables added and the remedies applied."""
        return crosses.load(self.key, self.tables, self.remedies)

    @property
    def dialog(self) -> str:
        return self.get("dialog")

    def set(self, /, **changes: Any) -> "View":
        """A view with some of its fields, its settings or its extras changed.

        Extras are kept as text, and None removes one.
        """
        own = {name: changes.pop(name) for name in _OWN if name in changes}
        for name, value in own.items():
            tidy = _locus if name == "locus" else _names if name in _LISTS else str
            own[name] = getattr(View, name) if value in (None, "") else tidy(value)
        settings = changes.pop("settings") if _gives_settings(changes) else self.settings
        if chosen := {name: changes.pop(name) for name in _SETTINGS if name in changes}:
            settings = settings.replace(**chosen)
        extras = {**dict(self.extras), **changes}
        kept = sorted((name, str(value)) for name, value in extras.items() if value is not None)
        return dataclasses.replace(self, settings=settings, extras=tuple(kept), **own)

    def get(self, name: str, default: str = "") -> str:
        """An extra."""
        return dict(self.extras).get(name, default)

    def number(self, name: str, default: float, low: float, high: float) -> float:
        """An extra as a number, held within bounds because a URL can say anything."""
        try:
            value = float(self.get(name))
        except ValueError:
            return default
        return default if math.isnan(value) else min(max(value, low), high)

    def without_dialog(self) -> "View":
        return self.set(**{name: None for name, _ in self.extras if name.startswith("dialog")})


def _gives_settings(changes: dict[str, Any]) -> bool:
    return isinstance(changes.get("settings"), Settings)


def _names(values: Any) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(map(str, values))


def _locus(value: Any) -> Locus:
    try:
        chromosome, pos = value.rsplit("@", 1) if isinstance(value, str) else value
        if math.isfinite(float(pos)):
            return Locus(str(chromosome), float(f"{float(pos):.10g}"))
    except (TypeError, ValueError):
        pass
    raise InputError(f"'{value}' is no locus. Write it as chromosome@cM, such as 6@19.5.")
