"""Starting and stopping the dashboard. Slow imports wait until the port is open."""

import errno
import logging
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from werkzeug.serving import WSGIRequestHandler, make_server

from qtlviz.errors import InputError
from qtlviz.ui.guard import LOCAL_NAMES, Guard
from qtlviz.ui.jobs import BOARD

if TYPE_CHECKING:
    from qtlviz.cross.cross import Cross

_log = logging.getLogger(__name__)


class _QuietHandler(WSGIRequestHandler):
    # Headers and body are written separately, and the body must not wait for an acknowledgement.
    disable_nagle_algorithm = True

    def log_request(self, *args: Any, **kwargs: Any) -> None:
        """A page asks for progress five times a second, which is not worth a line each."""


class Dashboard:
    """A running dashboard at `url`."""

    def __init__(
        self,
        cross: "Cross | None" = None,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        origin: Any = None,
    ) -> None:
        """A busy `port` gives way to a free one. Any `host` but this computer needs a token."""
        token = None if host in LOCAL_NAMES else secrets.token_urlsafe(24)
        self._opening = ""
        if cross is not None:
            from qtlviz.ui.crosses import give

            self._opening = f"cross={give(cross, origin)}"
        with _listener(host, port) as listener:
            self.address, self.port = listener.getsockname()[:2]
            self._server = make_server(
                host,
                self.port,
                Guard(self._serve, token),
                threaded=True,
                request_handler=_QuietHandler,
                fd=listener.fileno(),
            )
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        name = f"[{name}]" if ":" in name else name
        query = "&".join(filter(None, [token and f"token={token}", self._opening]))
        self.url = f"http://{name}:{self.port}/?{query}".removesuffix("?")
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)
        self._thread.start()
        threading.Thread(target=_warm_up, args=(self._opening,), daemon=True).start()

    def _serve(self, environ: Any, start: Any) -> Any:
        # Servers share one app, but each has its own cross for a URL that names none.
        environ["qtlviz.opening"] = self._opening
        return _wsgi_app()(environ, start)

    def wait(self) -> None:
        """Serve until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)
        self.stop()
        BOARD.stop_all()

    def stop(self) -> None:
        self._server.shutdown()
        self._thread.join()

    def __enter__(self) -> "Dashboard":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"The qtlviz dashboard at {self.url}"

    def frame(self, height: int) -> str:
        """HTML that shows the dashboard inline."""
        return (
            f'<iframe src="{self.url}" title="qtlviz" width="100%" height="{int(height)}" '
            'allow="clipboard-write" style="border:1px solid #8884;border-radius:8px"></iframe>'
            f'<a href="{self.url}" target="_blank">Open in a tab of its own</a>'
        )


def dashboard(cross: "Cross | None" = None, *, port: int = 0, height: int = 860) -> Dashboard:
    """Open the dashboard, on a cross if one is given: inline in Jupyter, else in the browser.

    In a notebook or at a prompt it keeps running in the background until its `stop()`. In a
    script it serves until Ctrl-C.
    """
    from qtlviz.cross.cross import Cross

    if not isinstance(cross, Cross | None):
        raise InputError(
            f"The dashboard needs a Cross, not a {type(cross).__name__}. See read_cross()."
        )
    running = Dashboard(cross, port=port)
    if "ipykernel" in sys.modules:
        from IPython.display import HTML, display

        display(HTML(running.frame(height)))
        return running
    print(running, flush=True)
    webbrowser.open(running.url)
    if not (hasattr(sys, "ps1") or sys.flags.interactive):
        running.wait()
    return running


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=256)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and port:
            return _listener(host, 0)
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


_loading = threading.Lock()


def _wsgi_app() -> Any:
    with _loading:
        from qtlviz.ui.application import application

        return application().server


def _warm_up(opening: str) -> None:
    _wsgi_app()
    from qtlviz.ui.warmup import warm_up

    try:
        warm_up(opening)
    except Exception:  # Whatever failed will fail again where the user can see it.
        _log.debug("The warm-up failed", exc_info=True)
