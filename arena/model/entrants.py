"""Who plays in a tournament. Elsewhere an entrant is known by its number: its index in the plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

HOUSE = -1
"""Stands for a house bot wherever an entrant's number would."""


@dataclass(frozen=True)
class Entrant:
    """One version of a bot in one tournament."""

    name: str
    version: int
    """0 for a bot that is not one of the league's."""
    digest: str
    """The hash of its files, under which the arena keeps its copy."""
    params: Mapping[str, Any] = field(default_factory=dict)
