"""Authors who keep private tests running beside the play that a benchmark measures."""

from arena import League
from tests.web.servers import SOUND, Visitor

FLAGS = ("--tests-per-day", 10**6)
"""For the server, so that the quota never ends the tests."""
OTHER = SOUND.replace("turn.legal[-1]", "turn.legal[-1 if self.rng.random() < 0.98 else 0]")
"""A bot that is close to SOUND, so that a test of it takes long."""


class Testers:
    """That many new authors, each with a bot in the league and tests in the queue."""

    def __init__(self, server, count=3):
        links = League(server.folder).invite(*(f"tester {number}" for number in range(count)))
        self.authors = [Visitor(server, invitation.link) for invitation in links]
        self.sent = []
        for author in self.authors:
            author.outcome(author.send(SOUND))

    def send(self, sources=None):
        """Send a test for each author. One who has enough unfinished is refused, which is fine."""
        for author, source in zip(
            self.authors, sources or [OTHER] * len(self.authors), strict=True
        ):
            answer = author.send_test(f"{source}# {len(self.sent)}")
            if answer.status == 202:
                self.sent.append((author, answer.json()["test"]))

    def fill_queue(self, sources=None):
        for _ in range(3):
            self.send(sources)

    def report(self):
        """Print how the tests stand. Call it while the server runs."""
        tests = [author.get(f"/api/tests/{number}").json() for author, number in self.sent]
        boards = sum(test["result"]["boards"] for test in tests if test["result"])
        failed = sum(test["state"] == "failed" for test in tests)
        print(f"beside it: {len(tests)} private tests, {boards} boards, {failed} failed")
