"""Draws the boards of a few of OpenSpiel's games, from OpenSpiel's own text of a position."""

from collections.abc import Callable, Sequence

from arena.games.drawing import BLUE, INK, MUTED, ORANGE, box, disc, label, picture, shortened

Board = list[str]
"""The rows from the top, with a letter for each square and "." for an empty one."""
Square = tuple[int, int]
"""A row and a column."""

_WIDTH = 400
_MARGIN = 20
_NAME_HEIGHT = 34
_CHESS_PIECES = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_AS_TEXT = "\ufe0e"  # Keeps phones from drawing the pawn as an emoji.
_LIGHT_SQUARE, _DARK_SQUARE = "#ecdab9", "#b58863"
_LIGHT_MOVED, _DARK_MOVED = "#f3e37c", "#d0b544"


def chess(position: str, before: str, names: Sequence[str]) -> str:
    """OpenSpiel's position is a FEN, and its seat 1 plays white."""
    board = _chess_board(position)
    moved = _changed(board, _chess_board(before))
    side = (_WIDTH - 2 * _MARGIN) / 8
    bottom = _NAME_HEIGHT + 8 * side
    shapes = [
        disc(_MARGIN + 9, 17, 7, INK, outline=INK),
        label(_MARGIN + 26, 23, shortened(names[0])),
        disc(_MARGIN + 9, bottom + 31, 7, "white", outline=INK),
        label(_MARGIN + 26, bottom + 37, shortened(names[1])),
    ]
    for row, line in enumerate(board):
        middle = (row + 0.5) * side
        shapes.append(label(10, _NAME_HEIGHT + middle + 4, 8 - row, 12, MUTED, "middle"))
        shapes.append(label(_MARGIN + middle, bottom + 14, "abcdefgh"[row], 12, MUTED, "middle"))
        for column, letter in enumerate(line):
            x, y = _MARGIN + column * side, _NAME_HEIGHT + row * side
            colours = (_LIGHT_SQUARE, _DARK_SQUARE)
            if (row, column) in moved:
                colours = (_LIGHT_MOVED, _DARK_MOVED)
            shapes.append(box(x, y, side, side, colours[(row + column) % 2]))
            if letter != ".":
                shapes.append(_chess_piece(letter, x + side / 2, y + 0.8 * side))
    return picture(_WIDTH, round(bottom) + 48, shapes)


def _chess_board(fen: str) -> Board:
    rows = fen.split()[0].split("/")
    return ["".join("." * int(each) if each.isdigit() else each for each in row) for row in rows]


def _chess_piece(letter: str, x: float, y: float) -> str:
    colour = "white" if letter.isupper() else INK
    piece = label(x, y, _CHESS_PIECES[letter.lower()] + _AS_TEXT, 40, colour, "middle")
    return f'<g stroke="{INK}" stroke-width="2" paint-order="stroke">{piece}</g>'


def connect_four(position: str, before: str, names: Sequence[str]) -> str:
    """Seat 0's discs are "x". The rules may give the board any size."""
    board = position.split()
    moved = _changed(board, before.split())
    colours = {"x": "#d64533", "o": "#f5c931", ".": "white"}
    side = (_WIDTH - 2 * _MARGIN) / len(board[0])
    top = 2 * _NAME_HEIGHT
    bottom = top + side * len(board)
    shapes = [box(_MARGIN, top, _WIDTH - 2 * _MARGIN, bottom - top, BLUE)]
    for seat, letter in enumerate("xo"):
        shapes.append(disc(_MARGIN + 10, 19 + 28 * seat, 10, colours[letter]))
        shapes.append(label(_MARGIN + 28, 25 + 28 * seat, shortened(names[seat])))
    for row, line in enumerate(board):
        for column, letter in enumerate(line):
            x, y = _MARGIN + (column + 0.5) * side, top + (row + 0.5) * side
            outline = INK if (row, column) in moved else "none"
            shapes.append(disc(x, y, 0.4 * side, colours[letter], outline))
    for column in range(len(board[0])):
        x = _MARGIN + (column + 0.5) * side
        shapes.append(label(x, bottom + 18, column, min(14, side / 2), MUTED, "middle"))
    return picture(_WIDTH, round(bottom) + 28, shapes)


def tic_tac_toe(position: str, before: str, names: Sequence[str]) -> str:
    """Seat 0 plays "x"."""
    board = position.split()
    moved = _changed(board, before.split())
    side = (_WIDTH - 2 * _MARGIN) / 3
    top = 2 * _NAME_HEIGHT
    shapes = [box(_MARGIN + 3, top + 3, 3 * side - 6, 3 * side - 6, MUTED)]
    for seat, letter in enumerate("xo"):
        shapes.append(_mark(letter, _MARGIN + 10, 19 + 28 * seat, 8))
        shapes.append(label(_MARGIN + 28, 25 + 28 * seat, shortened(names[seat])))
    for row, line in enumerate(board):
        for column, letter in enumerate(line):
            x, y = _MARGIN + column * side, top + row * side
            colour = "#fbefcb" if (row, column) in moved else "white"
            shapes.append(box(x + 2, y + 2, side - 4, side - 4, colour))
            if letter != ".":
                shapes.append(_mark(letter, x + side / 2, y + side / 2, 0.28 * side))
    return picture(_WIDTH, round(top + 3 * side) + _MARGIN, shapes)


def _mark(letter: str, x: float, y: float, radius: float) -> str:
    """A cross for "x", or else a nought."""
    pen = f'fill="none" stroke-width="{0.35 * radius:g}" stroke-linecap="round"'
    if letter == "o":
        return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" stroke="{ORANGE}" {pen}/>'
    left, right, top, bottom = x - radius, x + radius, y - radius, y + radius
    strokes = f"M{left:g} {top:g}L{right:g} {bottom:g}M{right:g} {top:g}L{left:g} {bottom:g}"
    return f'<path d="{strokes}" stroke="{BLUE}" {pen}/>'


def _changed(board: Board, before: Board) -> set[Square]:
    return {
        (row, column)
        for row, line in enumerate(board)
        for column, letter in enumerate(line)
        if letter != before[row][column]
    }


PICTURES: dict[str, Callable[[str, str, Sequence[str]], str]] = {
    "chess": chess,
    "connect_four": connect_four,
    "tic_tac_toe": tic_tac_toe,
}
"""By OpenSpiel's name for the game. Each takes the position, the one before it, and the names."""
