"""Turns a game program's description, which is in Markdown, into HTML that can run nothing."""

from markdown_it import MarkdownIt
from markupsafe import Markup

_LEVELS_ABOVE = 2
"""The headings of the page that holds it."""


def description_html(markdown: str) -> Markup:
    """Any HTML in it stays text, and it has no images, which would be fetched from elsewhere."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + _LEVELS_ABOVE)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
