"""Let in only the page that twicefit opened, and keep that page to itself."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    # A report's tables line up their digits with style attributes.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is the first part of every path. A cookie would go to every port of this host."""

    def __init__(self, application: ASGIApp, *, port: int, token: str) -> None:
        self._application, self._token = application, token
        self._hosts = {
            name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")
        }
        self._ticket: str | None = None

    def ticket(self) -> str:
        """Return a path that leads to the page once: other users can read a browser's arguments."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer(scope) if scope["type"] == "http" else self._application
        await answer(scope, receive, send_with_headers)

    def _answer(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts:
            return _refusal("twicefit answers only at 127.0.0.1 and localhost.")
        is_own_origin = headers.get("origin") in (None, f"http://{host}")
        if not is_own_origin or headers.get("sec-fetch-site") not in (None, "none", "same-origin"):
            return _refusal("twicefit does not answer other sites.")
        key = scope["path"].removeprefix("/").partition("/")[0]
        if _is_same(key, self._token):
            return self._application
        if self._ticket and _is_same(key, self._ticket):
            self._ticket = None
            return RedirectResponse(f"/{self._token}/")
        return _refusal("This address is incomplete, or from an earlier run of twicefit.")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(cause: str) -> PlainTextResponse:
    remedy = "Paste the whole address that it printed into the browser's address bar."
    return PlainTextResponse(f"{cause} {remedy}", 403)
