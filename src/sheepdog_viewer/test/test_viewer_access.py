"""Who may reach the view. Every request here goes to a server of the test's own, on loopback."""

import asyncio
import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient as Client
from aiohttp.test_utils import TestServer as Server

from sheepdog_core.errors import InputError
from sheepdog_viewer.web.access import access_control
from sheepdog_viewer.web.address import Address, is_at_desktop, listen, wanted_address


def answer_to(path, headers, token=None):
    async def welcome(_):
        return web.Response()

    async def ask():
        application = web.Application(middlewares=[access_control(token, 'key')])
        application.router.add_get('/{path:.*}', welcome)
        async with Client(Server(application, host='127.0.0.1')) as client:
            return await client.get(path, headers=headers, allow_redirects=False)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ('host', 'origin', 'status'),
    [
        ('localhost:8780', 'http://localhost:8780', 200),
        ('127.0.0.1:9000', 'http://127.0.0.1:9000', 200),  # through an SSH tunnel
        ('[::1]:8780', 'http://[::1]:8780', 200),
        ('localhost:8780', 'http://localhost:8781', 403),
        ('localhost:8780', 'null', 403),
        ('localhost:8780', '', 403),
        ('elsewhere.invalid:8780', 'http://elsewhere.invalid:8780', 403),
        ('localhost.elsewhere.invalid', 'http://localhost.elsewhere.invalid', 403),
        ('127.0.0.1.elsewhere.invalid', 'http://127.0.0.1.elsewhere.invalid', 403),
    ],
)
def test_host_and_origin(host, origin, status):
    assert answer_to('/socket', {'Host': host, 'Origin': origin}).status == status


def test_a_token_opens_the_page_and_then_travels_as_a_cookie():
    lab = {'Host': 'lab.invalid:8780', 'Origin': 'http://lab.invalid:8780'}
    for path in ('/', '/?token=wrong', '/?token=é', '/static/main.js', '/socket'):
        assert answer_to(path, lab | {'Cookie': 'key=wrong'}, 'secret').status == 403
    welcome = answer_to('/?token=secret', lab, 'secret')
    assert (welcome.status, welcome.headers['Location']) == (303, '/')
    assert welcome.cookies['key'].value == 'secret'
    lab['Cookie'] = 'key=secret'
    assert answer_to('/socket', lab, 'secret').status == 200
    assert answer_to('/socket', lab | {'Origin': 'http://other.invalid'}, 'secret').status == 403


def test_any_address_but_loopback_gets_a_new_token():
    assert wanted_address({}) == Address('127.0.0.1', 8780)
    for host in ('', 'localhost', '::1'):
        assert wanted_address({'SHEEPDOG_VIEW_HOST': host}).new_token() is None
    shared = wanted_address({'SHEEPDOG_VIEW_HOST': '0.0.0.0', 'SHEEPDOG_VIEW_PORT': '81'})
    assert len({shared.new_token(), shared.new_token(), None}) == 3
    assert shared.url('secret') == f'http://{socket.gethostname()}:81/?token=secret'


@pytest.mark.parametrize(
    ('name', 'value'), [('PORT', 'http'), ('PORT', '65536'), ('PORT', '-1'), ('HOST', 'lab pc')]
)
def test_a_bad_address_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f'SHEEPDOG_VIEW_{name}: expected'):
        wanted_address({f'SHEEPDOG_VIEW_{name}': value})


def test_a_busy_port_gives_way_to_another():
    with listen(Address(port=0)) as first, listen(Address(*first.getsockname())) as second:
        assert first.getsockname() != second.getsockname()


def test_a_browser_opens_only_for_a_person_at_a_desktop():
    desktop = {'DISPLAY': ':0'}
    assert is_at_desktop(desktop, terminal=True)
    assert not is_at_desktop(desktop, terminal=False)
    for environment in ({}, desktop | {'CI': 'true'}, desktop | {'SSH_CONNECTION': 'x'}):
        assert not is_at_desktop(environment, terminal=True)
