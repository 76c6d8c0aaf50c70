"""Who may talk to the dashboard, and whom its page may talk to."""

import secrets
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")

# Dash needs inline scripts and styles. What matters here is that no other origin is named.
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'; "
        "base-uri 'none'; object-src 'none'",
    ),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


class Guard:
    """Without a token, answers only to this computer's own names, which stops DNS rebinding.
    With one, answers under any name, but only to a browser that has shown the token."""

    def __init__(self, app: WSGIApplication, token: str | None) -> None:
        self._app = app
        self._token = token

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def start_with_headers(status: str, headers: list[Any], *rest: Any) -> Any:
            return start(status, headers + _HEADERS, *rest)

        answer = self._intercept(Request(environ)) or self._app
        return answer(environ, start_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host = request.headers.get("Host", "")
        if self._token is None and _host_name(host) not in LOCAL_NAMES:
            return Response("qtlviz answers only to 127.0.0.1 and localhost.", 400)
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != host:
            return Response("qtlviz takes requests only from its own page.", 403)
        if self._token is None:
            return None

        # Cookies ignore ports, so two servers on one computer each need a name of their own.
        cookie = f"qtlviz-{request.environ['SERVER_PORT']}"
        if self._is_token(request.args.get("token", "")):
            others = [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
            response = redirect(f"/?{urlencode(others)}")
            response.set_cookie(cookie, self._token, httponly=True, samesite="Lax")
            return response
        if self._is_token(request.cookies.get(cookie, "")):
            return None
        return Response("Open the whole address that qtlviz printed, with its ?token=", 403)

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), str(self._token).encode())


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
