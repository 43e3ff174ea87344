"""Made-up gauntlets around known strengths, with matches that grow as real ones do."""

from itertools import count

import numpy as np

from arena.ratings.race import BaselineRace, BestRace
from arena.scheduling.gauntlet import scale

MARGIN = 0.05


def rounds(strengths, rng, noise=0.25, growth=10):
    """Scores as [candidates, boards]: a board's luck, which all share, and each one's own."""
    for number in count():
        boards = 5 * scale(number, growth)
        own = rng.normal(0, noise, (len(strengths), boards))
        yield (np.array(strengths)[:, None] + rng.normal(0, 0.3, boards) + own).tolist()


def best(strengths, rng, **options):
    """The candidate picked, the boards played, and those that equal shares would have taken.

    Equal shares stop by the same rule, but go on playing the candidates that were dropped.
    """
    race, played, each = BestRace(len(strengths), MARGIN), 0, 0
    for scores in rounds(strengths, rng, **options):
        played += len(race.running) * len(scores[0])
        each += len(scores[0])
        race.add(dict(enumerate(scores)))
        if race.is_decided():
            return race.leader(), played, each * len(strengths)
    raise AssertionError


def grade(strengths, rng, **options):
    """The verdicts against a baseline of strength 0, the boards played, and those of duels."""
    race, played, in_duels = BaselineRace(len(strengths), MARGIN), 0, 0
    for *scores, baseline in rounds([*strengths, 0], rng, **options):
        running = set(race.running)
        played += (len(running) + 1) * len(baseline)
        in_duels += 2 * len(running) * len(baseline)
        race.add({c: scores[c] for c in running}, dict.fromkeys(running, baseline))
        if not race.running:
            return [race.gap(c).verdict for c in range(len(strengths))], played, in_duels
    raise AssertionError
