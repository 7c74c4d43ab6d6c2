"""Who is looking: a browser, known by a random cookie that no script can read and no address holds."""

import hashlib
import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from . import keys

COOKIE = "mammobench_visitor"
_LIFE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
_SECRET = re.compile(r"[0-9a-f]{64}")


def visitor() -> str:
    """Empty if the browser refuses cookies. It is a hash, so what the disk holds cannot pass as a cookie."""
    if keys.VISITOR not in st.session_state:
        secret = _secret(str(st.context.cookies.get(COOKIE)))
        st.session_state[keys.VISITOR] = secret and hashlib.sha256(secret.encode()).hexdigest()[:32]
    return st.session_state[keys.VISITOR]


def runner() -> str:
    """Whose runs and turns these are. With no cookie, as in another site's frame, each tab is its own."""
    return visitor() or st.session_state.setdefault(keys.TAB, secrets.token_hex(16))


def with_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware. Each page that is loaded gives the cookie, or renews it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        # A page's scripts and fonts load side by side, and would each be given another cookie.
        if scope["type"] != "http" or "text/html" not in (asked := HTTPConnection(scope)).headers.get(
            "accept", ""
        ):
            return await app(scope, receive, send)
        secret = _secret(asked.cookies.get(COOKIE, "")) or secrets.token_hex(32)
        cookie = f"{COOKIE}={secret}; Max-Age={_LIFE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        cookie += "; Secure" * (scope["scheme"] == "https")

        async def send_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", cookie)
                headers["cache-control"] = "private, no-cache"  # or a proxy could hand it to others
            await send(message)

        return await app(scope, receive, send_cookie)

    return serve


def _secret(cookie: str) -> str:
    return cookie if _SECRET.fullmatch(cookie) else ""
