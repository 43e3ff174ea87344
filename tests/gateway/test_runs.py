"""Whole commands in a league that has a gateway."""

import csv
import json
import re
import zipfile

import pytest

from arena import InputError
from arena.errors import GatewayError
from tests.clusters import Cluster
from tests.gateway.provider import KEY, KEY_ENV, Provider, Refusal, prompt_of
from tests.gateway.tables import caller, use_gateway
from tests.processes import wait_for

SECRET_PROMPT = 'return int(ask(f"My secret plan: {self.seed} {turn.view}"))'


def enter_caller(arena, provider, **options):
    use_gateway(arena, provider, **options)
    arena.write("ada.py", caller(SECRET_PROMPT))
    arena.enter("ada.py", "sample:passive")


def answer_only_first_moves(request):
    return "1" if re.search("'left': [34]", prompt_of(request)) else "pass"


def fail_throughout_first_match():
    """A provider's `fail`. The first match is known by its first prompt, which holds a seed."""
    prompts = []

    def fail(request):
        if "secret" in prompt_of(request):  # The gateway's own requests follow these.
            prompts.append(prompt_of(request))
        return Refusal(503) if prompts[-1] == prompts[0] else None

    return fail


@pytest.fixture(scope="module")
def played(shared_arena):
    """A league that has played one match, in which the model's last answers were no number."""
    with Provider(answer_only_first_moves) as provider:
        enter_caller(shared_arena, provider)
        run = shared_arena("run", "--matches", 1)
    return shared_arena, provider, run


def test_calls_and_tokens_are_shown_wherever_results_are(played):
    arena, provider, run = played
    figures = {
        "calls": 4,
        "input_tokens": provider.input_tokens,
        "output_tokens": provider.output_tokens,
    }
    rows = {row["bot"]: row for row in arena.json("leaderboard")}
    for row in (arena.json("stats", "ada"), rows["ada"]):
        assert row.items() >= figures.items()
        assert row["call_ms"] > 0
    assert (rows["passive"]["calls"], rows["passive"]["call_ms"]) == (0, None)
    assert "Tokens" in run.stdout
    assert "Input tokens" in arena.read("stats", "ada")
    assert [game["calls"][game["bots"].index("ada")] for game in arena.export()] == [2, 2]
    seats = list(csv.DictReader(arena.read("export", "--format", "csv").splitlines()))
    assert sum(int(seat["input_tokens"]) for seat in seats) == provider.input_tokens
    assert {seat["bot"] for seat in seats if seat["call_ms"]} == {"ada"}
    assert arena.league.tokens_used() == provider.tokens
    assert re.search(r"this run should use about \d+ for the 1 match planned", run.stderr)
    assert f"has used {provider.tokens} tokens" in arena("status").stderr


def test_the_key_is_in_no_file_and_the_count_is_in_a_backup(played, tmp_path):
    arena, provider, run = played
    with zipfile.ZipFile(arena.league.backup(tmp_path / "league.zip")) as backup:
        contents = [backup.read(name) for name in backup.namelist()]
        assert int(backup.read(".arena/gateway/tokens")) == provider.tokens
    report = arena.league.results().report(tmp_path / "report").parent
    pages = [file.read_bytes() for file in report.rglob("*") if file.is_file()]
    contents += [file.read_bytes() for file in arena.folder.rglob("*") if file.is_file()]
    assert not any(KEY.encode() in content for content in [*contents, *pages, run.stderr.encode()])
    assert any(b"Calls to models" in page for page in pages)
    assert not any(b"secret plan" in page for page in pages)


def test_debug_answers_from_the_record_with_no_provider_and_no_key(played, tmp_path):
    arena, provider, _ = played
    assert "invalid literal for int() with base 10: 'pass'" in arena.league.debug("1.1").detail
    [folder] = [folder for folder in arena.league.feedback(tmp_path) if folder.name == "ada"]
    assert len(json.loads((folder / "1.1.fault").read_text())["calls"]) == 2
    (folder / "fixed.py").write_text(caller('return int(ask("Another prompt") == "pass")'))
    at_home = arena("debug", "1.1.fault", "fixed.py", cwd=folder)
    assert "played 1, which is legal" in at_home.stdout
    assert "not the recorded one" in at_home.stderr
    assert arena.league.tokens_used() == provider.tokens


def test_debug_at_a_move_answers_from_the_record_too(played):
    arena, provider, _ = played
    seat = arena.league.results().game().bots.index("ada")
    where = ("--match", 1, "--leg", 1, "--board", 1, "--move", seat + 1)
    assert "played 1" in arena("debug", *where, "ada").stdout
    assert arena.league.tokens_used() == provider.tokens


def test_a_replay_has_the_prompts_and_replies_only_if_asked(played):
    arena, _, _ = played
    assert "secret" not in arena.read("replay")
    move = r"Move [12], ada: 1\s+Prompt to small:\s+\[user\]\s+My secret plan.*\s+Reply .*\s+1\n"
    assert re.search(move, arena.read("replay", "--notes"))


def test_a_missing_key_stops_a_run_before_it_begins(played):
    arena, _, _ = played
    with pytest.raises(GatewayError, match=f"{KEY_ENV} is not set"):
        arena.league.run()
    assert len(arena.league.tournaments()) == 1


def test_bots_in_process_get_no_gateway(played):
    arena, _, _ = played
    with pytest.raises(InputError, match="could read the gateway's key"):
        arena.league.duel("ada", "passive", in_process=True)


def test_a_run_survives_a_refused_key_an_outage_and_its_limit(arena, provider):
    enter_caller(arena, provider)
    provider.key = "another"
    assert "refuses the key" in arena("run", "--matches", 3, "--workers", 1, status=1).stderr
    assert arena.json("status")["matches_done"] == 0

    provider.key = KEY
    use_gateway(arena, provider, retry_time="0.1s", tokens_in_all=100)
    provider.fail = fail_throughout_first_match()
    stopped = arena("resume").stderr
    assert "Match 1 is void" in stopped
    assert "tokens_in_all is 100" in stopped
    assert "The tokens are used up, with 2 of 3 matches played" in stopped

    provider.fail = lambda request: None
    arena.write("arena.toml", 'game = "game.py"')
    with pytest.raises(InputError, match="Put \\[gateway\\] back"):
        arena.league.resume()
    use_gateway(arena, provider)
    arena("resume")
    status = arena.json("status")
    assert (status["state"], status["matches_void"]) == ("finished", 0)
    assert arena.json("faults") == []
    assert arena.league.tokens_used() == provider.tokens


def test_a_dask_worker_has_the_key_and_more_tables_than_threads(arena, provider, tmp_path):
    pytest.importorskip("distributed")
    enter_caller(arena, provider, moves=1, calls_at_once=2)
    provider.delay = 60
    del arena.environment[KEY_ENV]
    with Cluster(tmp_path, arena.environment) as cluster:
        cluster.add_worker(**{KEY_ENV: KEY})
        run = arena.start("run", "--matches", 2, "--cluster", cluster.address)
        wait_for(lambda: provider.open == 2)
        assert arena.league.tokens_used() > provider.tokens
        provider.answer_now()
        errors = run.communicate()[1]
    assert run.returncode == 0, errors
    assert arena.json("stats", "ada")["calls"] == 4
    assert arena.league.tokens_used() == provider.tokens


@pytest.mark.parametrize("rolling", [False, True])
def test_a_model_that_is_taken_away_stops_a_resume_but_only_warns_on_a_ladder(
    arena, provider, caplog, rolling
):
    enter_caller(arena, provider, moves=1)
    arena.league.run(matches=1, rolling=rolling)
    use_gateway(arena, provider, moves=1, models=["small"])
    if rolling:
        arena.league.resume(matches=1)
        assert "no longer lists large" in caplog.text
    else:
        with pytest.raises(InputError, match=r"no longer lists large.*Put it back"):
            arena.league.resume(matches=1)


def test_a_wrong_type_of_argument_is_an_input_error(played):
    results = played[0].league.results()
    for read in (lambda: list(results.decisions(3)), lambda: results.replay("1")):
        with pytest.raises(InputError):
            read()
