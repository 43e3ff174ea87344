"""The few SVG shapes from which the built-in games' pictures are made."""

from collections.abc import Iterable
from html import escape

INK = "#1d2521"
MUTED = "#5d6862"
RULE = "#e0e3dd"
BLUE = "#1a6a8a"
ORANGE = "#d9772b"
"""These two can be told apart with any colour blindness."""


def picture(width: int, height: int, shapes: Iterable[str]) -> str:
    """Return a whole picture. A game keeps one size, so that nothing moves between steps."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' width="{width}" height="{height}" font-family="sans-serif">{"".join(shapes)}</svg>'
    )


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def disc(x: float, y: float, radius: float, colour: str, outline: str = "none") -> str:
    return (
        f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{colour}" stroke="{outline}"'
        ' stroke-width="3"/>'
    )


def label(
    x: float, y: float, text: object, size: float = 18, colour: str = INK, anchor: str = "start"
) -> str:
    """Return text whose baseline is at `y`. Its `anchor` is at `x`: "start", "middle" or "end"."""
    return (
        f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{colour}" text-anchor="{anchor}">'
        f"{escape(str(text))}</text>"
    )


def shortened(name: str, most: int = 24) -> str:
    """Return a long name without its middle. Its end is often all that tells it from another."""
    end = most // 3
    return name if len(name) <= most else f"{name[: most - end - 1]}…{name[-end:]}"
