"""Which requests get in, and the headers that go out."""

from __future__ import annotations

import re
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likely.explorer.schemas import Problem

MAX_BODY = 1_000_000
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Tomorrow this port may serve another model.
}


def refusal(status: int, error: str, message: str, findings: Iterable[str] = ()) -> JSONResponse:
    # A request can hold half of a surrogate pair, which UTF-8 cannot carry back.
    message = message.encode(errors="replace").decode()
    problem = Problem(error=error, message=message, findings=list(findings))
    return JSONResponse(problem.model_dump(), status)


class Guard:
    """Checking the Host keeps out a site whose name was pointed at this machine, and requiring
    JSON keeps out other sites' forms."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app = app
        self._hosts = {_host_name(host) for host in (*LOOPBACK, *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = _host_name(headers.get("host", ""))
        if host not in self._hosts:
            advice = "If it is a name of this machine, start with --allow-host."
            return refusal(403, "UnknownHost", f"The host {host[:100]!r} is not served. {advice}")
        if "transfer-encoding" in headers:
            return refusal(411, "BadRequest", "Send the body whole, with a Content-Length.")
        if (size := int(headers.get("content-length", 0))) > MAX_BODY:
            message = f"The request has {size:,} bytes; the limit is {MAX_BODY:,}."
            return refusal(413, "TooLarge", message)
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and media_type != "application/json":
            return refusal(415, "BadRequest", "Send JSON, with Content-Type: application/json.")
        return None


def _host_name(host: str) -> str:
    """Without its port, or the brackets of an IPv6 address."""
    match = re.fullmatch(r"\[(.*)\](?::\d+)?|([^:]*):\d+", host)
    return ((match[1] or match[2] or "") if match else host).lower()
