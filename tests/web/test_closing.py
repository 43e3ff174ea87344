"""The closing time: how it is written, and how it is remembered."""

from datetime import UTC, datetime, timedelta

import pytest

from arena import InputError
from arena.server.closing_time import show_moment
from arena.settings import closes
from arena.settings.closes import read_closes
from tests.web.servers import SETTINGS

PAST, FUTURE = "2020-01-01 12:00 UTC", "2999-01-01 12:00 AoE"


@pytest.mark.parametrize(
    ("written", "offset"),
    [
        ("23:59 Europe/Paris", "+02:00"),
        ("23:59 europe/paris", "+02:00"),
        ("23:59 New York", "-04:00"),
        ("23:59 +02:00", "+02:00"),
        ("23:59:00+0200", "+02:00"),
        ("23:59Z", "+00:00"),
        ("23:59 EDT", "-04:00"),
        ("11:59pm ET", "-04:00"),
        ("11:59 PM (PDT)", "-07:00"),
        ("23:59 aoe", "-12:00"),
        ("23:59 BST", "+01:00"),
        ("23:59 CET", "+02:00"),
        ("23:59 UTC+5:30", "+05:30"),
        ("23:59 GMT-5", "-05:00"),
    ],
)
def test_zones_are_read_as_people_write_them(written, offset):
    assert read_closes(f"2027-07-05 {written}").moment.isoformat() == f"2027-07-05T23:59:00{offset}"


def test_a_time_of_day_is_the_next_one_in_its_zone():
    moment = read_closes("23:59 AoE").moment
    assert timedelta(0) < moment - datetime.now(UTC) <= timedelta(days=1)
    assert show_moment(moment).endswith("23:59 AoE (UTC-12:00)")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("", "not a date"),
        ("soon", "not a date"),
        ("2027-03-05", "not a date"),
        ("2027-13-05 10:00", "not a date"),
        ("2027-03-05 13:00pm", "not a date"),
        ("2027-03-05 10:00 Mars", "not a known time zone"),
        ("2027-03-05 10:00 ../../etc/passwd", "not a date"),
        ("2027-03-05 10:00 UTC+99", "not a known time zone"),
        ("2027-03-05 10:00 IST", "ambiguous.*Asia/Kolkata.*Europe/Dublin"),
        ("2027-03-05 10:00 cst", "ambiguous.*America/Chicago.*Asia/Shanghai"),
    ],
)
def test_a_wrong_closing_time_is_refused(application, given, words):
    with pytest.raises(InputError, match=f"--closes: .*{words}"):
        application(closes=given)


def test_winter_time_on_a_summer_day_is_pointed_out(application, caplog):
    application(closes="2027-01-05 23:59 EST")
    assert "New_York" not in caplog.text
    application(closes="2027-07-05 23:59 EST")
    assert "America/New_York does not keep EST" in caplog.text


def test_a_restart_reopens_uploads_only_when_it_is_told_to(application):
    assert application(closes=PAST).contest.closed
    assert application().contest.closed
    assert application(closes="Never").contest.closes is None
    assert application().contest.closes is None
    application(closes=FUTURE)
    assert show_moment(application().contest.closes).endswith("12:00 AoE (UTC-12:00)")


def test_the_last_word_counts_whether_it_was_the_flags_or_the_files(application, tmp_path, caplog):
    def write(line):
        (tmp_path / "league/arena.toml").write_text(f"{line}\n{SETTINGS}")

    write("closes = 2999-01-01T12:00:00Z")
    assert application().contest.closes.year == 2999
    assert application(closes=PAST).contest.closed
    assert application().contest.closed and "is not used" in caplog.text
    write("")
    assert application().contest.closed
    write('closes = "never"')
    assert application().contest.closes is None


def test_a_restart_does_not_move_a_time_of_day_to_the_next_day(application, monkeypatch):
    class NextWeek(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=7)

    first = application(closes="23:59").contest.closes
    monkeypatch.setattr(closes, "datetime", NextWeek)
    assert read_closes("23:59").moment > first
    assert application(closes="23:59").contest.closes == first
