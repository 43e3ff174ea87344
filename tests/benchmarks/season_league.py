"""A league late in its season: real bots for 300 authors, with a made-up past of any length."""

import json
from collections import Counter

import numpy as np

from arena import League
from arena.api.folder import LeagueFolder
from arena.model.entrants import Entrant
from arena.model.match import Scoreline
from arena.scheduling.length import Goal
from arena.store.packing import pack_scoreline
from arena.store.roster import Roster
from arena.tournament.rolling.ratings import RollingRatings
from tests.web.servers import SOUND

AUTHORS = 300
SEATS = 5
BOARDS = 5
PLACING_MATCHES = 10
"""A new version sits at this many tables in a row, as if the scheduler had placed it."""


def make_season(folder, matches, versions):
    """Make a rolling tournament of that size, in which new versions arrive at an even pace.

    The past is written straight to the database, and has scores but no games to replay.
    """
    league = League(folder)
    scripts = [folder / f"bots/author {number:03}.py" for number in range(AUTHORS)]
    scripts[0].parent.mkdir(parents=True)
    for script in scripts:
        script.write_text(SOUND)
    league.submit(*scripts, check=False)
    league.run(rolling=True, matches=1, rules={"hands": 2}, boards=BOARDS)
    with LeagueFolder(folder).tournament(1) as stored:
        with stored.database.transaction():
            _Past(stored).write(matches, versions)
        stored.reload()
        RollingRatings(stored).conclude()


class _Past:
    def __init__(self, stored):
        self.stored = stored
        self.rng = np.random.default_rng(1)
        self.strengths = self.rng.normal(0, 0.3, AUTHORS).tolist()  # By entrant.
        self.current = list(range(AUTHORS))  # By author.
        self.match_counts = Counter()
        self.first_match = {}
        self.last_match = {}

    def write(self, matches, versions):
        stored = self.stored
        newest_author, placed_until = None, 0
        for match in range(1, matches):
            if len(self.strengths) < AUTHORS + (versions - AUTHORS) * (match + 1) // matches:
                newest_author = int(self.rng.integers(AUTHORS))
                placed_until = match + PLACING_MATCHES
                self._add_version(newest_author)
            authors = self.rng.choice(AUTHORS, SEATS, replace=False).tolist()
            if match < placed_until and newest_author not in authors:
                authors[0] = newest_author
            self._add_match(match, [self.current[author] for author in authors])
        for entrant, count in self.match_counts.items():
            stored.database.update(
                "entrants",
                {"tournament": 1, "number": entrant},
                matches=count,
                first_match=self.first_match[entrant],
                last_match=self.last_match[entrant],
            )
        stored.database.update("tournaments", {"id": 1}, matches_done=matches)
        stored.set_goal(Goal(matches))
        stored.set_field(self.current)

    def _add_version(self, author):
        number = len(self.strengths)
        old = self.stored.entrants.get(self.current[author])
        new = Entrant(old.name, old.version + 1, old.digest, {"try": number})
        self.stored.database.insert(
            "bots",
            name=new.name,
            version=new.version,
            digest=new.digest,
            origin=Roster(self.stored.database).versions(new.name)[0].origin,
            submitted_at=0,
            params=json.dumps(new.params),
        )
        self.stored.entrants.add(number, new)
        self.strengths.append(self.strengths[self.current[author]] + self.rng.normal(0, 0.05))
        self.current[author] = number

    def _add_match(self, match, table):
        scores = self.rng.normal(
            [self.strengths[entrant] for entrant in table], 0.3, (BOARDS, SEATS)
        )
        scores -= scores.mean(axis=1, keepdims=True)
        line = Scoreline(match, tuple(table), (False,) * SEATS, scores.tolist())
        entrants, forfeited, packed_scores, _ = pack_scoreline(line)
        row = {"tournament": 1, "match": match, "entrants": entrants}
        self.stored.database.insert("pairings", **row)
        self.stored.database.insert(
            "matches",
            **row,
            finished_at=0,
            working=SEATS,
            forfeited=forfeited,
            scores=packed_scores,
        )
        self.match_counts.update(table)
        for entrant in table:
            self.first_match.setdefault(entrant, match)
            self.last_match[entrant] = match
