"""Reads a bot's versions for the site, a page at a time, since a season may bring hundreds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.model.rows import Standing
from arena.store.tournament import StoredTournament
from arena.tournament.rolling.ratings import RollingRatings

VERSIONS_A_PAGE = 20


@dataclass(frozen=True)
class VersionPage:
    versions: Sequence[int]
    """Newest first."""
    rows: Mapping[int, Standing]
    """By version, for those that are in the tournament."""
    earlier: int | None
    """The version with which the next page begins, if there is one."""
    in_all: int
    """How many versions all the pages have."""


def page_of_versions(
    stored: StoredTournament, entrants: Mapping[int, int], versions: Sequence[int], up_to: int
) -> VersionPage:
    """The newest of `versions` that are no newer than `up_to`. `entrants` are by version."""
    newest_first = sorted((version for version in versions if version <= up_to), reverse=True)
    shown, rest = newest_first[:VERSIONS_A_PAGE], newest_first[VERSIONS_A_PAGE:]
    numbers = [entrants[version] for version in shown if version in entrants]
    rows = {row.version: row for row in RollingRatings(stored).version_rows(numbers)}
    return VersionPage(shown, rows, earlier=rest[0] if rest else None, in_all=len(versions))
