"""Tells an author why their bot could not reach the network, and what it can do."""

import re

_REFUSED = re.compile(
    r"Network is unreachable|Connection refused|failure in name resolution|Could not resolve host"
    r"|Name or service not known|APIConnectionError|UnknownHostException|ConnectException"
    r"|\b(?:ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND)\b",
    re.IGNORECASE,
)
_NO_KEY = re.compile(r"OPENAI_(API_KEY|BASE_URL)")
_WITH_A_GATEWAY = (
    "The sandbox has no network. A bot can call models only at the address in OPENAI_BASE_URL,"
    " which the official clients use unless they are given another: see docs/models.md."
)
_WITHOUT = (
    "The sandbox has no network, and passes on no keys. A bot can call language models only if"
    " arena.toml has a [gateway]: see docs/models.md."
)


def network_advice(error_text: str, has_gateway: bool) -> str:
    """A sentence for a sandboxed bot's error, or nothing if the network is not its cause."""
    if has_gateway:
        return _WITH_A_GATEWAY if _REFUSED.search(error_text) else ""
    return _WITHOUT if _REFUSED.search(error_text) or _NO_KEY.search(error_text) else ""
