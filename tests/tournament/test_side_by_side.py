"""Two versions of one bot in one round robin."""

import pytest

from arena.store import logs
from tests.tournament.noisy_league import submit


@pytest.fixture
def results(noisy):
    submit(noisy, "a", 40)
    submit(noisy, "a", 30)
    submit(noisy, "f", 20)
    return noisy.run("a@2", "a@3", "b", "c", "f", rounds=4, seed=1)


def test_for_top_the_bot_counts_once_and_its_newest_version_plays(noisy, results):
    assert [row.bot for row in results.leaderboard()][:3] == ["a@2", "a@3", "f"]
    final = noisy.run(top=2)
    assert {(row.bot, row.version) for row in final.leaderboard()} == {("a", 3), ("f", 2)}


def test_each_keeps_the_output_of_all_its_matches(results):
    assert [log.output for log in results.logs("a@2")] == ["40"] * 16
    assert [log.output for log in results.logs("a@3")] == ["30"] * 16


def test_each_has_its_own_budget_for_output_even_after_a_rename(
    noisy, results, monkeypatch, caplog
):
    monkeypatch.setattr(logs, "BUDGET", 18 * 102)
    noisy.rename("a", "ada")
    noisy.resume(rounds=1)
    assert [len(results.logs(version)) for version in ("ada@2", "ada@3")] == [18, 18]
    assert "ada@2's log is full: its oldest output, of 2 legs, is gone" in caplog.text


def test_its_feedback_has_the_line_and_the_log_of_each(noisy, results, tmp_path):
    noisy.feedback(tmp_path / "feedback")
    text = (tmp_path / "feedback/a/feedback.txt").read_text()
    lines = [line.split() for line in text.splitlines()]
    assert [words[2] for words in lines if words[:1] in (["1"], ["2"])] == ["a@2", "a@3"]
    assert "\n40\n" in (tmp_path / "feedback/a/log@2.txt").read_text()
    assert "\n30\n" in (tmp_path / "feedback/a/log.txt").read_text()
