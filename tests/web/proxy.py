"""A real nginx with TLS, which runs the snippet of docs/server.md. Tests import its fixture."""

import http.client
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from tests.conftest import need
from tests.pages import blocks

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
