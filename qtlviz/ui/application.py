"""The Dash app: an empty root that `assets/bridge.js` fills with what `routes.draw` sends."""

from functools import cache

import dash
import plotly
from dash import ALL, ClientsideFunction, Input, html
from dash.fingerprint import build_fingerprint

from qtlviz.runtime.folders import bundled
from qtlviz.ui.registry import INSTALLERS
from qtlviz.ui.routes import routes

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="/assets/icon.svg">
<script src="/assets/early/theme.js"></script>
{%css%}</head>
<body>
{%app_entry%}
<div id="message" role="alert" popover="manual"><span></span>
<button class="button quiet close" aria-label="Dismiss">×</button></div>
<div id="tip" role="tooltip" popover="manual"></div>
<footer>{%config%}{%scripts%}{%renderer%}</footer>
<script defer src="/_dash-component-suites/plotly/PLOTLY"></script>
</body>
</html>"""


@cache
def application() -> dash.Dash:
    """The one app of this process. It holds no tab's state, so any number of servers share it."""
    # Dash would fetch plotly.js only once a figure has arrived. This way it loads meanwhile.
    plotly_js = build_fingerprint("package_data/plotly.min.js", plotly.__version__, 0)
    app = dash.Dash(
        __name__,
        title="qtlviz",
        update_title=None,
        assets_folder=str(bundled("assets")),
        assets_path_ignore=["early"],
        index_string=_INDEX.replace("PLOTLY", plotly_js),
        serve_locally=True,
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        add_log_handler=False,
    )
    app.layout = html.Div(id="root", disable_n_clicks=True)
    app.clientside_callback(
        ClientsideFunction("qtlviz", "searched"),
        Input("root", "id"),
        Input({"search": ALL}, "value"),
        Input({"search": ALL}, "search_value"),
    )
    app.server.register_blueprint(routes)
    for part in INSTALLERS:
        part.code(app)
    return app
