"""A served contest of a game program."""

import io
import tomllib
import zipfile

from tests.pages import readable
from tests.processes import wait_for
from tests.programs import write_auction
from tests.web.servers import Visitor


def test_the_start_page_has_the_games_own_rules_and_starters(application, tmp_path):
    league = tmp_path / "league"
    write_auction(league)
    rules = (
        "# Auction\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\n<script>x</script> ![i](http://a/i.png)"
    )
    (league / "auction/rules.md").write_text(rules + " [j](javascript:x)")
    (league / "auction/starters/in c").mkdir()
    (league / "auction/starters/in c/main.c").write_text("int main() {}")
    visitor = application().visitor()
    (league / "auction/starters/starter.py").write_text("edited since")

    page = visitor.get("/start").text
    assert "<h3>Auction</h3>" in page and "<td>2</td>" in page
    assert "&lt;script&gt;x" in page
    assert not any(text in page for text in ("<img", '"javascript:', ">bank<", "sample:random"))
    assert "mine // left" in visitor.get("/start/bot.py").text
    assert "/start/starters/in_c.zip" in page
    download = visitor.get("/start/starters/in_c.zip").data
    assert zipfile.ZipFile(io.BytesIO(download)).namelist() == ["main.c"]
    assert visitor.get("/start/starters/boss.py").status_code == 404
    settings = tomllib.loads(visitor.get("/start/arena.toml").text)
    assert (settings["game"], settings["rules"]) == ("auction", {"LOTS": 10})
    assert not settings.keys() & {"move_time", "bank", "forfeit"}


def test_uploads_are_tried_ranked_tested_and_shown(arena, serve):
    write_auction(arena.folder)
    arena.enter("sample:house")
    server = serve("--boards", 1, "--test-time", "2s")
    ada = Visitor(server, arena.league.invite("Ada")[0].link)
    arena.write("auction/referee.py", "raise SystemExit('edited since')")

    refused = ada.outcome(ada.send("while True: input(); print('all in')"))
    assert "thrown out by the game" in refused["error"]
    assert ada.outcome(ada.send(ada.get("/start/bot.py").text))["state"] == "accepted"
    wait_for(lambda: ada.standings().get("Ada", {}).get("boards"))
    assert "house takes" in readable(wait_for(lambda: replay_page(ada)))

    test = ada.send_test((arena.folder / "auction/boss.py").read_text()).json()["test"]
    wait_for(lambda: (ada.get(f"/api/tests/{test}").json()["result"] or {}).get("boards"), 120)
    assert ada.get(f"/api/tests/{test}").json()["result"]["difference"] > 0


def replay_page(visitor):
    answer = visitor.get("/matches/1/1")
    return answer.status == 200 and answer.text
