"""A real `arena serve` on a free loopback port, and a plain client for it."""

import html
import http.client
import io
import json
import re
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import urlencode

import psutil

from tests.processes import wait_for

SETTINGS = """game = "dilemma"
boards = 1
workers = 1
move_time = "5s"
start_time = "60s"
[rules]
rounds = 2
"""
SOUND = """from protocol import Bot, run
class Player(Bot):
    def act(self, turn):
        return turn.legal[-1]
run(Player)
"""


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


def with_build(command):
    return archive({"bot.py": SOUND, "bot.toml": f"build = '{command}'"})


class Server:
    """A running `arena serve`. What it logs goes to a file beside the league's folder."""

    def __init__(self, folder, *flags, environment=None, module="arena"):
        self.module = module
        self.folder = folder
        self.flags = flags
        self.environment = environment
        self.port = 0
        self._log = folder.parent / f"{folder.name}.log"
        self.start()

    def start(self):
        """Start the server on a free port, or after the first time on the port that it had."""
        command = [sys.executable, "-m", self.module, "-C", self.folder, "serve"]
        with self._log.open("a") as log:
            self.process = psutil.Popen(
                [*map(str, [*command, "--port", self.port, *self.flags])],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        with self.process.stdout as out:
            line = out.readline()
        assert line.startswith("Listening on http://127.0.0.1:"), self.log()
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def log(self):
        return self._log.read_text()

    def children(self, job):
        """Its live processes for "play" or for "take_in"."""
        processes = []
        for child in self.process.children():
            with suppress(psutil.Error):
                if child.cmdline()[-1:] == [job]:
                    processes.append(child)
        return processes

    def stop(self):
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
        return self.process.wait(60)


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def words(self):
        """A page's text as a person reads it, without its markup."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", self.text)).split())

    def json(self):
        return json.loads(self.body)


class Visitor:
    """A client, signed in if it is given a link. It keeps its cookie, and follows no redirect."""

    def __init__(self, server, link=None):
        self.server = server
        self.link = link
        self.cookie = ""
        self.token = ""
        if link:
            assert self.sign_in(link).status == 303
            self.token = re.search(r'name="token" value="(\w+)"', self.get("/me").text)[1]

    def ask(self, method, path, body=None, headers=None):
        with closing(self.server.connect()) as connection:
            connection.request(method, path, body, {"Cookie": self.cookie, **(headers or {})})
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        self.cookie = answer.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return answer

    def get(self, path, headers=None):
        return self.ask("GET", path, headers=headers)

    def post(self, path, headers=None, **form):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        body = urlencode({"token": self.token, **form})
        return self.ask("POST", path, body, kind | (headers or {}))

    def sign_in(self, link, headers=None):
        return self.post("/join", headers, link=link.partition("#")[2])

    def send(self, content, filename="bot.py"):
        """Upload a file, as `arena submit --server` does."""
        body = content.encode() if isinstance(content, str) else content
        bearer = {"Authorization": f"Bearer {self.link.partition('#')[2]}"}
        return self.ask("POST", f"/api/uploads?{urlencode({'filename': filename})}", body, bearer)

    def send_test(self, content, *against, filename="bot.py"):
        """Send a file as a private test, as `arena submit --server --test` does."""
        query = urlencode({"filename": filename, "against": against}, doseq=True)
        body = content.encode() if isinstance(content, str) else content
        bearer = {"Authorization": f"Bearer {self.link.partition('#')[2]}"}
        return self.ask("POST", f"/api/tests?{query}", body, bearer)

    def state(self, sent):
        assert sent.status == 202, sent.text
        return self.get(f"/api/uploads/{sent.json()['upload']}").json()

    def outcome(self, sent, seconds=120):
        """Wait until an upload is accepted or refused, and return its state."""

        def settled():
            state = self.state(sent)
            return state["state"] in ("accepted", "refused") and state

        return wait_for(settled, seconds)

    def standings(self):
        return {row["bot"]: row for row in self.get("/api/leaderboard").json()}
