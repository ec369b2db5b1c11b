"""Refuse requests from other sites, and from other machines that lack the token."""

import hmac
import re

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sheepdog_viewer.web.address import is_loopback

SOCKET_PATH = '/socket'

_HOST = re.compile(r'(?:\[(?P<six>[0-9a-f:]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?')
_HEADERS = {
    # No other site may frame the page, and no text from a scenario can become a script.
    'Content-Security-Policy': (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-cache',
}


def access_control(token: str | None, cookie: str) -> Middleware:
    """Check every request. Without a `token`, serve only those addressed to loopback."""

    def is_token(given: str) -> bool:
        return token is not None and given.isascii() and hmac.compare_digest(given, token)

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get('Host', '').lower()
        parts = _HOST.fullmatch(host)
        # A site can point its own name at 127.0.0.1, but the Host header then shows that name.
        if not parts or not (token or is_loopback(parts['six'] or parts['name'])):
            raise web.HTTPForbidden(text='This view answers only to localhost.')
        origin = request.headers.get('Origin', '').lower()
        own_origins = (f'http://{host}', f'https://{host}')
        if (origin or request.path == SOCKET_PATH) and origin not in own_origins:
            raise web.HTTPForbidden(text='This view answers only to its own page.')
        if token and request.path == '/' and is_token(request.query.get('token', '')):
            # The address bar may be on a projector, so a redirect takes the token out of it.
            redirect = web.Response(status=303, headers={'Location': '/'})
            redirect.set_cookie(cookie, token, httponly=True, samesite='Lax')
            return redirect
        if token and not is_token(request.cookies.get(cookie, '')):
            raise web.HTTPForbidden(
                text='Open the address that the launch printed, with its token.'
            )
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
