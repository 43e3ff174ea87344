"""Makes the page of one of Kaggle's own viewers safe to show in a frame.

The viewer comes from the installed kaggle-environments. assets/kaggle-frame.js drives it.
"""

import base64
import hashlib
import re
from pathlib import Path

_SCRIPT = re.compile(r"<script[^>]*>(.*?)</script>", re.DOTALL)
_BRIDGE = """
addEventListener("error", () => setTimeout(() => {
  if (!document.querySelector("canvas, img, svg")) parent.postMessage({ failed: true }, "*");
}, 200));
const listen = window.addEventListener.bind(window);
window.addEventListener = (type, ...rest) => {
  listen(type, ...rest);
  if (type === "message") parent.postMessage({ listening: true }, "*");
};
"""
"""Tells the replay's page when the viewer begins to listen for steps, and when it has failed.

An error counts only if it leaves nothing drawn. Some viewers raise one as their frame is resized.
"""


def page_for_frame(viewer: Path) -> str:
    """The viewer's page, with a policy that lets it load nothing and run only its own scripts."""
    page = viewer.read_text("utf-8")
    scripts = " ".join(map(_allowed, [_BRIDGE, *_SCRIPT.findall(page)]))
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline';"
        " img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'"
    )
    ours = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><script>{_BRIDGE}</script>'
    )
    # The policy comes before all of Kaggle's text, whatever that is.
    return f'<!doctype html><meta charset="utf-8">{ours}{page}'


def _allowed(script: str) -> str:
    """How a policy names that script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
