"""check, debug, duel and play."""

import shlex

import pytest

from tests.matches import take_turns
from tests.scripts import sdk_bot

# It fails late in a leg, on something that only its earlier messages can tell it.
FORGETFUL = sdk_bot(
    "SEEN.append(turn); print(json.dumps([*turn, self.rng.random()]))\n"
    "if len(SEEN) == 15: return 'oops'",
    "import json\nSEEN = []",
)


@pytest.fixture(scope="module")
def faulty(shared_arena):
    shared_arena.write("ada.py", FORGETFUL)
    shared_arena("submit", "ada.py", "sample:random", "--no-check")
    shared_arena("run", "--matches", 1, "--boards", 3, "--seed", 1)
    return shared_arena


def test_the_printed_command_sends_the_bot_exactly_what_it_was_sent(faulty):
    fault = faulty.json("faults")[1]
    assert (fault["bot"], fault["kind"], fault["match"], fault["leg"]) == ("ada", "illegal", 1, 2)
    printed = [line for line in faulty("faults").stdout.splitlines() if "Reproduce it: " in line]
    lines = faulty(*shlex.split(printed[1].partition(": arena ")[2])).stdout.splitlines()
    assert lines[:15] == faulty.league.results().logs("ada")[1].output.splitlines()[:15]
    assert lines[15] == "ada made an illegal move again."


def test_a_fixed_copy_passes_and_breakpoints_work(faulty):
    faulty.write("fixed.py", FORGETFUL.replace("return 'oops'", "breakpoint()"))
    text = faulty("debug", "1.1", "fixed.py", typed="p 6 * 7, len(SEEN)\nc\n").stdout
    assert "(42, 15)" in text and "did not happen this time" in text
    assert "(Pdb) 14" in faulty("debug", "ada", "--break", typed="p len(SEEN)\nc\n").stdout


def test_check_says_how_near_the_limit_a_bot_came(arena):
    arena.write("mine.py", sdk_bot("pass"))
    text = arena("check", "mine.py").stdout
    assert "mine is fine" in text and "% of the 5 s limit" in text
    assert not (arena.folder / ".arena").exists()


@pytest.mark.parametrize(
    ("body", "words"), [("return", "is a `return` missing"), ("return 2", "type int, not str")]
)
def test_check_explains_a_wrong_return(arena, body, words):
    arena.write("mine.py", sdk_bot(body))
    assert words in arena("check", "mine.py", status=1).stdout


def test_a_person_plays_with_forgiving_input(arena):
    shown, tries = [], []

    def person(prompt):
        tries.append(prompt)
        first = prompt.partition("(")[2].replace(")", ",").partition(",")[0]
        return "nonsense" if len(tries) == 1 else f" {first.replace('T', '10').lower()} "

    payoffs = arena.league.play("sample:bold", seed=1, ask=person, show=shown.append)
    assert list(payoffs)[:2] == ["you", "bold"] and sum(payoffs.values()) == 0
    text = "\n".join(shown)
    assert (text.count("not one of the legal moves"), text.count("Payment")) == (1, 2)
    assert "You left the table" in arena("play", typed="pass\n").stdout


def test_check_and_stats_show_the_time_that_starting_takes(arena):
    arena.for_two()
    arena.write("slow.py", sdk_bot("pass", "import time; time.sleep(1)"))
    checkup = arena.league.check("slow.py")
    assert 1 <= checkup.start_time <= checkup.elapsed
    assert checkup.start_charged > 0.5
    arena.enter("slow.py", "sample:passive")
    assert "more --boards" in arena("run", "--matches", 1).stderr
    stats = arena.json("stats", "slow")
    assert stats["start_ms"] >= 1000 and stats["elapsed_ms"] >= 2000
    assert stats["start_charged_ms"] > 500


def test_a_bot_that_was_never_asked_to_move_is_not_fine(arena):
    arena.for_two()
    arena.write("game.py", take_turns(3).replace("return [0, 1]", "return [0]"))
    assert "never asked to move" in arena("check", "sample:random", status=1).stdout
