"""The nginx snippet of docs/server.md, in a real nginx with TLS, in front of a real server."""

import os
import re

import pytest

from tests.processes import wait_for
from tests.web.proxy import SUB_PATH, documented_snippet, nginx  # noqa: F401
from tests.web.servers import SOUND, Visitor


class ProxiedVisitor(Visitor):
    """A visitor who comes through nginx. Its paths are those within the sub-path."""

    def ask(self, method, path, body=None, headers=None):
        return super().ask(method, SUB_PATH + path, body, headers)


def sign_in(nginx, link):  # noqa: F811
    """Open the link and send its form, as a browser does. Returns the signed-in visitor."""
    assert link.startswith(f"{nginx.url}/join#")
    visitor = ProxiedVisitor(nginx)
    assert f'action="{SUB_PATH}/join"' in visitor.get("/join").text
    answer = visitor.sign_in(link, {"Origin": nginx.origin})
    assert (answer.status, answer.headers["Location"]) == (303, f"{SUB_PATH}/me")
    assert {"Secure", f"Path={SUB_PATH}"} <= set(answer.headers["Set-Cookie"].split("; "))
    visitor.token = re.search(r'name="token" value="(\w+)"', visitor.get("/me").text)[1]
    return visitor


def follow_links(visitor, paths):
    """Fetch all that these pages link to or load, and return those paths."""
    linked = set()
    for path in paths:
        page = visitor.get(path)
        assert page.status == 200, path
        linked |= set(re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.text))
    for address in linked:
        assert address.startswith(f"{SUB_PATH}/")
        assert visitor.get(address.removeprefix(SUB_PATH)).status == 200, address
    return {address.removeprefix(SUB_PATH) for address in linked}


@pytest.mark.parametrize("sub_path", ["kept", "stripped"])
def test_an_author_uses_the_site_through_nginx(nginx, arena, serve, sub_path):  # noqa: F811
    arena.enter("sample:random")
    server = serve("--url", nginx.url)
    with nginx.running(documented_snippet(sub_path, server)):
        [invitation] = arena.league.invite("Ada")
        ada = sign_in(nginx, invitation.link)

        # Without the snippet's client_max_body_size, nginx would refuse more than 1 MB.
        arena.write("mine.py", f"{SOUND}# {os.urandom(2**20).hex()}\n")
        refusal = arena("submit", "mine.py", "--server", invitation.link, status=1).stderr
        assert "SSL_CERT_FILE" in refusal
        trusting = arena.environment | {"SSL_CERT_FILE": str(nginx.certificate)}
        arena("submit", "mine.py", "--server", invitation.link, env=trusting)
        wait_for(lambda: ada.standings().get("Ada", {}).get("matches"))

        linked = follow_links(ada, ["/", "/me", "/start", "/matches/1", "/matches/1/1"])
        assert {"/assets/site.css", "/static/live.js", "/bot?name=Ada"} <= linked
        assert ada.get("/assets/site.css").headers.get_content_type() == "text/css"

        without_last_slash = ada.get("")
        assert without_last_slash.headers["Location"] == f"{nginx.url}/"
        signed_out = ada.post("/me/sign-out", {"Origin": nginx.origin})
        assert (signed_out.status, signed_out.headers["Location"]) == (303, f"{SUB_PATH}/join")
        assert ada.get("/me").status == 401
