"""The nginx snippet of docs/server.md, in a real nginx with TLS, in front of a real server."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from tests.conftest import need
from tests.pages import blocks
from tests.processes import wait_for
from tests.web.servers import SOUND, Visitor

SUB_PATH = "/arena"
DOCUMENTED_SERVER = "http://127.0.0.1:8000"
# nginx writes only in its own folder. Started by root, its worker would become `nobody`, who cannot
# enter that folder: hence `user root`, which nginx ignores when anyone else starts it.
CONFIGURATION = """
daemon off;
user root;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    server {
        listen 127.0.0.1:%(port)d ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        %(snippet)s
    }
}
"""


class Nginx:
    """An nginx on a free loopback port, with a self-signed certificate.

    The port is taken here and handed to nginx, so that `url` is known before anything starts.
    """

    def __init__(self, program, folder, listener):
        self._program = program
        self._folder = folder
        self._listener = listener
        self.port = listener.getsockname()[1]
        self.origin = f"https://127.0.0.1:{self.port}"
        self.url = self.origin + SUB_PATH
        self.certificate = folder / "certificate.pem"
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
            " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
            " -keyout key.pem -out certificate.pem"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    @contextmanager
    def running(self, snippet):
        configuration = self._folder / "nginx.conf"
        configuration.write_text(CONFIGURATION % {"port": self.port, "snippet": snippet})
        descriptor = self._listener.fileno()
        with subprocess.Popen(
            [self._program, "-p", self._folder, "-c", configuration],
            env={"NGINX": f"{descriptor};"},  # This is how nginx inherits a listening socket.
            pass_fds=[descriptor],
        ) as process:
            self._listener.close()  # If nginx fails, a request is now refused and does not hang.
            try:
                yield
            finally:
                process.terminate()

    def connect(self):
        trust = ssl.create_default_context(cafile=self.certificate)
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=trust)


class ProxiedVisitor(Visitor):
    """A visitor who comes through nginx. Its paths are those within the sub-path."""

    def ask(self, method, path, body=None, headers=None):
        return super().ask(method, SUB_PATH + path, body, headers)


@pytest.fixture
def nginx(tmp_path_factory):
    # Debian puts it in /usr/sbin, which is not on an ordinary user's PATH.
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    need(program, "openssl")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Nginx(program, tmp_path_factory.mktemp("nginx"), listener)


def documented_snippet(sub_path, server):
    """The manual's `location` block, pointed at this server."""
    snippet, line_that_strips = blocks("server.md", "nginx")
    if sub_path == "stripped":
        snippet, replaced = re.subn(r"proxy_pass .*\n", line_that_strips, snippet)
        assert replaced == 1
    assert DOCUMENTED_SERVER in snippet
    return snippet.replace(DOCUMENTED_SERVER, server.url)


def sign_in(nginx, link):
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
def test_an_author_uses_the_site_through_nginx(nginx, arena, serve, sub_path):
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
