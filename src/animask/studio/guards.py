"""Who may talk to the studio: one browser, on this machine, from the studio's own pages.

Any other `Host` or origin is refused. Each launch has a new token, which the printed address exchanges for an
`HttpOnly`, `SameSite=Strict` cookie. The content security policy allows no inline script and no other origin,
so text from stories and models is only ever text.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from animask.core.errors import InputError

LOOPBACK = "127.0.0.1"
FRAMING = "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
FRAMED_BY_THE_STUDIO = "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
# Trusted types make the browser itself refuse to read any string as markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    f"frame-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'; {FRAMING}"
)
_HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}
_ENTRY = '<!doctype html><title>animask studio</title><link rel="icon" href="/static/icon.svg">'
_NO_TOKEN = "Open the address that `animask studio` printed. It holds a token that is new at each launch."


class TooLarge(InputError):
    """A request's body is past its limit."""


class Guard:
    """Middleware in front of every route, the static files included."""

    def __init__(self, app: ASGIApp, port: int, token: str, ticket: str) -> None:
        """`ticket` lets one browser in, once. Other users can read the command line that opens a browser."""
        self._app = app
        self._token = token
        self._ticket: str | None = ticket
        # Browsers leave the default port out.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        # Cookies ignore ports, so two studios would otherwise log each other out.
        self._cookie = f"animask-studio-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            await (self._instead(Request(scope)) or self._app)(scope, receive, with_headers)

    def _instead(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if host not in self._hosts:
            return PlainTextResponse("The studio answers only at the address that it printed.", 421)
        reads = request.method in ("GET", "HEAD")
        if reads and request.scope["path"] == "/" and self._admits(request.query_params.get("token")):
            # Not a redirect: after a link on another site, that would arrive without the cookie.
            entry = HTMLResponse(_ENTRY, headers={"refresh": "0; url=/"})
            entry.set_cookie(self._cookie, self._token, httponly=True, samesite="strict")
            return entry
        # SameSite does not tell ports apart, and these two headers do.
        origin = request.headers.get("origin")
        foreign = request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if foreign or (origin != f"http://{host}" and not (reads and origin is None)):
            return PlainTextResponse("The studio answers only its own pages.", 403)
        if not _same(request.cookies.get(self._cookie), self._token):
            return PlainTextResponse(_NO_TOKEN, 401)
        return None

    def _admits(self, given: str | None) -> bool:
        if self._ticket and _same(given, self._ticket):
            self._ticket = None
            return True
        return _same(given, self._token)


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


async def bounded_body(request: Request, limit: int) -> bytes:
    """Counted as it arrives, since a length need not be declared."""
    refusal = TooLarge(f"That is larger than {limit / 1e6:,.0f} MB, the most that the studio takes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)
