"""The table [gateway] of arena.toml."""

import pytest

from arena import InputError
from arena.model.gateway import GatewaySettings
from arena.settings.gateway import read_gateway
from arena.settings.settings import read_settings
from tests.cli.test_docs import section, table_rows
from tests.gateway.provider import KEY

LEAST = {"url": "http://localhost:8080/v1", "models": ["small"]}


def test_it_is_read_as_people_write_it(tmp_path):
    (tmp_path / "arena.toml").write_text(
        '[gateway]\nURL = " http://localhost:8080/v1/chat/completions/ "\nmodels = "small"\n'
        'tokens-in-all = 2e6\ntokens_per_game = "20,000"\ncall_time = "2m"\n'
    )
    assert read_settings(tmp_path, {}).gateway == GatewaySettings(
        url="http://localhost:8080/v1",
        models=("small",),
        tokens_in_all=2_000_000,
        tokens_per_game=20_000,
        call_time=120,
    )


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"models": ["small"]}, "needs the provider's address"),
        ({"url": LEAST["url"]}, "needs the models"),
        (LEAST | {"url": "localhost:8080"}, "give an address"),
        (LEAST | {"url": f"http://me:{KEY}@localhost/v1"}, "no password"),
        (LEAST | {"api_key": KEY}, "never written down"),
        (LEAST | {"key_env": KEY}, "not the name of a variable"),
        (LEAST | {"tokens_in_all": -1}, "tokens_in_all: -1 is not a whole number above 0"),
        (LEAST | {"calls_at_once": 0}, "calls_at_once"),
        (LEAST | {"boards": 3}, "belongs above"),
    ],
)
def test_a_mistake_is_named_and_no_key_is_quoted(tmp_path, table, words):
    with pytest.raises(InputError, match=words) as refusal:
        read_settings(tmp_path, {"gateway": table})
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize("start", ["key_env = ", "api_key: ", "export OPENAI_API_KEY="])
def test_a_key_is_not_quoted_from_a_line_that_is_not_toml(tmp_path, start):
    (tmp_path / "arena.toml").write_text(f"[gateway]\n{start}{KEY}\n")
    with pytest.raises(InputError, match="line 2") as refusal:
        read_settings(tmp_path, {})
    assert KEY not in str(refusal.value)


def test_a_key_of_the_gateway_above_its_table_is_sent_there(tmp_path):
    (tmp_path / "arena.toml").write_text("tokens_in_all = 5")
    with pytest.raises(InputError, match=r"tokens_in_all belongs below a line \[gateway\]"):
        read_settings(tmp_path, {})


def test_every_key_is_documented_with_its_true_default():
    rows = table_rows(section("models.md", "Settings"))
    defaults = {key.strip("`"): default.strip("`") for key, default, _ in rows}
    assert defaults.keys() == vars(read_gateway(LEAST)).keys()
    del defaults["key_env"]
    assert read_gateway(defaults | LEAST) == read_gateway(LEAST)
