"""What plugs into the dashboard, one line each. Modules are imported when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Part:
    """A label, and `module:name` under `qtlviz.ui`."""

    label: str
    target: str
    # Pages only: "scan" for all the scan's controls, "cross" for the choice of cross, or "none".
    sidebar: str = "scan"

    @cached_property
    def code(self) -> Any:
        return resolve_name(f"qtlviz.ui.{self.target}")


# page(view) -> list of components
PAGES = {
    "scan": Part("Scan", "scan.page:page"),
    "classes": Part("Classes", "classes.page:page"),
    "triage": Part("Triage", "triage.page:page", sidebar="cross"),
    "data": Part("Data", "data.page:page", sidebar="cross"),
    "learn": Part("Learn", "learn.page:page", sidebar="none"),
}

# Tabs under the scan, of which only the open one is drawn: panel(view, result) -> list of
# components. `view.locus` is always set, and `result` lacks permutations until they finish.
PANELS = {
    "locus": Part("Individuals", "scan.locus:panel"),
    "effects": Part("Effects", "followup.effects:panel"),
    "position": Part("Position", "followup.position:panel"),
    "scale": Part("Scale", "followup.scales:panel"),
    "influence": Part("Influence", "followup.influence:panel"),
    "other": Part("What else", "followup.other:panel"),
    "power": Part("Power", "followup.sample_size:panel"),
}

# dialog(view) -> list of components, shown while `view.dialog` names it. The sidebar has a button
# for the one called "open".
DIALOGS = {
    "open": Part("Open files", "opening.dialog:dialog"),
    "figure": Part("Export figure", "export:figure_dialog"),
    "python": Part("This scan in Python", "export:python_dialog"),
    "command": Part("This scan as a command", "export:command_dialog"),
}

# A `crosses.Source` for each kind of cross key, `kind:name`.
SOURCES = {
    "given": Part("Your files", "crosses:GIVEN"),
    "upload": Part("Your uploads", "opening.stored:UPLOADS"),
    "teaching": Part("Teaching crosses", "crosses:TEACHING"),
    "published": Part("Published crosses", "crosses:PUBLISHED"),
    "lesson": Part("Lessons", "learn.state:LESSON_CROSSES"),
}

# install(app: dash.Dash), called once before serving, for routes and component libraries.
INSTALLERS: tuple[Part, ...] = (Part("Uploads", "opening.receiving:install"),)


def import_all() -> list[Any]:
    return [part.code for parts in (PAGES, PANELS, DIALOGS, SOURCES) for part in parts.values()]
