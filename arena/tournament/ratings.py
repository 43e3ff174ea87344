"""Keeps a tournament's stored ratings up to date with its matches.

Each step reads what it needs from the store, so a run and another command may both take part.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from dataclasses import asdict
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from arena.model.entrants import HOUSE
from arena.model.match import Scoreline
from arena.model.rows import Meeting
from arena.ratings.skill.updates import Skill
from arena.ratings.skill.versions import Versions
from arena.store.tournament import StoredTournament

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_MATCHES_A_STEP = 50
"""How many matches are rated in one transaction. It is small so that no other writer waits long."""
QUICK_BOARDS = 2000
"""Revisiting this many boards takes a few seconds."""


class Ratings(ABC):
    """The ratings of one stored tournament. Each rated kind has a subclass.

    During a run, matches are folded into a checkpoint, one at a time and in order. When it ends,
    they are revisited all together, which gives the final skills.
    """

    def __init__(self, stored: StoredTournament) -> None:
        self.stored = stored

    @abstractmethod
    def _rate(
        self, skills: Sequence[Skill], table: Sequence[int], line: Scoreline
    ) -> dict[int, Skill]:
        """The new skills of the entrants at `table`, which has HOUSE for any unranked one."""

    @abstractmethod
    def _revisit(self, arrays: "ScoreArrays", folded: list[Skill]) -> list[Skill]:
        """Every entrant's skill, after rating the matches in `arrays` all together.

        `folded` holds the skills after one pass through the same matches.
        """

    @abstractmethod
    def start_again(self) -> None:
        """Forget the ratings, after a change in who is ranked. Call it inside a transaction."""

    def _is_revisit_due(self, matches: int) -> bool:
        """Whether to revisit in the middle of a run, once this many matches are rated."""
        return False

    def versions(self) -> Versions | None:
        """Which entrants are versions of one bot, if some replace others."""
        return None

    def is_provisional(self, matches: int) -> bool:
        """Whether an entrant with this many matches is marked as not firmly ranked yet."""
        return False

    def skills_to_show(self) -> list[Skill]:
        """Each entrant's skill as the leaderboard has it. Call it inside a transaction."""
        return self.stored.skills.final() or self._folded()

    def arrays(self, before: int | None = None) -> "ScoreArrays":
        """The results of all matches, or of those before that one. Disqualified bots are marked."""
        return self.stored.arrays(before).disqualify(self.stored.entrants.disqualified())

    def meetings(self) -> list[Meeting]:
        """Each current entrant's record against each other that it has met."""
        from arena.ratings.payoff.versus import versus  # NumPy is slow to import.

        name = self.stored.plan.name
        versions = self.versions()
        meetings = []
        for record in versus(self.arrays(), versions.current if versions else None):
            figures = asdict(record)
            figures.update(bot=name(record.bot), opponent=name(record.opponent))
            meetings.append(Meeting(**figures))
        return meetings

    def rate_some(self) -> bool:
        """Rate the next few matches into the checkpoint. Returns whether there may be more.

        It stops at the first match that is not stored yet. The work is done outside the writing
        transaction, and is thrown away if another command has changed the ratings meanwhile.
        """
        stored = self.stored
        with stored.database.transaction(write=False):
            first = stored.skills.rated()
            unranked = stored.entrants.disqualified()
            lines = stored.scorelines(first, _MATCHES_A_STEP)
            # Keep only those before the first gap in the numbers.
            lines = [line for match, line in enumerate(lines, first) if line.match == match]
            if not lines:
                return False
            skills = self._checkpoint()
            changes: dict[int, dict[int, Skill]] = {}  # By match, then entrant.
            for line in lines:
                changes[line.match] = self._fold(skills, line, unranked)
                if self._is_revisit_due(line.match + 1):
                    revisited = self._revisit(self.arrays(line.match + 1), skills)
                    for entrant, skill in enumerate(revisited):
                        if skill != skills[entrant]:
                            changes[line.match][entrant] = skill
                    skills = revisited
        with stored.database.transaction():
            if stored.skills.rated() != first or stored.entrants.disqualified() != unranked:
                return True  # Another command changed them in the meantime.
            for match, changed in changes.items():
                stored.skills.advance(match, changed)
        return len(lines) == _MATCHES_A_STEP

    def is_quick_to_conclude(self) -> bool:
        """Whether `conclude` would take only a few seconds."""
        return self.stored.counts().done * self.stored.plan.boards <= QUICK_BOARDS

    def conclude(self) -> None:
        """Work out the final ratings, which do not depend on the order of the matches."""
        stored = self.stored
        while self.rate_some():
            pass
        if not stored.skills.is_revisit_due():
            return

        def basis() -> object:
            """What the final ratings rest on, and another command might change."""
            return stored.counts(), stored.entrants.disqualified()

        with stored.database.transaction(write=False):
            before = basis()
            folded = self._folded()
            arrays = self.arrays()
        final = self._revisit(arrays, folded)
        with stored.database.transaction():
            if basis() == before:  # If not, whoever changed it works them out again.
                stored.skills.set_final(final)

    def _checkpoint(self) -> list[Skill]:
        """The checkpoint's skills. The plan is read again if entrants have joined meanwhile."""
        skills = self.stored.skills.checkpoint()
        if len(skills) != len(self.stored.plan.entrants):
            self.stored.reload()
        return skills

    def _fold(
        self, skills: list[Skill], line: Scoreline, unranked: Container[int]
    ) -> dict[int, Skill]:
        """Rate one match into `skills`, and return those that it touched."""
        table = [HOUSE if entrant in unranked else entrant for entrant in line.table]
        changes = self._rate(skills, table, line)
        for entrant, skill in changes.items():
            skills[entrant] = skill
        return changes

    def _folded(self) -> list[Skill]:
        """The skills after one pass through every match. Call it inside a transaction."""
        skills = self._checkpoint()
        unranked = self.stored.entrants.disqualified()
        for line in self.stored.scorelines(self.stored.skills.rated()):
            self._fold(skills, line, unranked)
        return skills


@cache
def load_statistics() -> None:
    """Import NumPy and SciPy before they are needed.

    It is done in a thread, because Ctrl-C could otherwise leave them half imported.
    """
    thread = threading.Thread(target=import_module, args=["arena.ratings.standings"])
    thread.start()
    thread.join()
