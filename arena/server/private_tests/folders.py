"""Where a test's files are.

A test's folder holds the file that was sent, and a small league whose only tournament is the
test's gauntlet. So nothing that reads the contest's own tournaments and bots can come upon it.
"""

import shutil
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.server import uploads
from arena.server.contest import Contest
from arena.store.private_tests import PrivateTests

GAUNTLET = 1
"""The number of the tournament in a test's league."""
CANDIDATE = 0
"""The entrant that is being tested."""
BASELINE = 1
"""The entrant that is the author's current version."""


def all_tests(contest: Contest) -> Path:
    """The folder that holds the tests' folders."""
    return contest.folder.data / "tests"


def sent_file(contest: Contest, folder: str) -> Path:
    """The file that the author sent, in the test's folder of that name."""
    return all_tests(contest) / folder / "sent"


def league_of(contest: Contest, folder: str) -> LeagueFolder:
    """The league in the test's folder of that name."""
    return LeagueFolder(all_tests(contest) / folder)


def remove(contest: Contest, folder: str) -> None:
    shutil.rmtree(all_tests(contest) / folder, ignore_errors=True)


def remove_copy(contest: Contest, folder: str) -> None:
    """Delete the unpacked and built bot, which an ended test no longer needs."""
    shutil.rmtree(league_of(contest, folder).copies.root, ignore_errors=True)


def remove_strays(contest: Contest) -> None:
    """Delete the folders that a killed server had half written, or had given up."""
    all_tests(contest).mkdir(exist_ok=True)
    uploads.flush(contest.folder.data)
    with contest.folder.database() as database:
        wanted = PrivateTests(database).folders()
    for folder in all_tests(contest).iterdir():
        if folder.name not in wanted:
            remove(contest, folder.name)
