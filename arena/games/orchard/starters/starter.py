"""A starter for Orchard. It walks to the fullest tree, and carries what it picks straight home.

To do better: fill the basket first, prefer trees that are near, and plant some of your own.
Standard output is for actions only, so print your notes with `file=sys.stderr`.
"""

import sys
from typing import NamedTuple

Point = tuple[int, int]
DIRECTIONS = {"NORTH": (0, -1), "EAST": (1, 0), "SOUTH": (0, 1), "WEST": (-1, 0)}


class Picker(NamedTuple):
    x: int
    y: int
    basket: int
    score: int


def read_numbers() -> list[int]:
    line = sys.stdin.readline()
    if not line:
        sys.exit()  # The game is over.
    return [int(word) for word in line.split()]


def fullest_tree(rows: list[str]) -> Point:
    apples = {
        (x, y): int(symbol)
        for y, row in enumerate(rows)
        for x, symbol in enumerate(row)
        if symbol.isdigit()
    }
    return max(apples, key=lambda tree: apples[tree])


def step_towards(target: Point, here: Point, came_from: Point, rows: list[str]) -> str:
    """Return the step that ends nearest the target. Never turning back gets it around ponds."""
    if here == target:
        return "WAIT"
    distances = {}
    for action, (dx, dy) in DIRECTIONS.items():
        x, y = here[0] + dx, here[1] + dy
        if 0 <= x < size and 0 <= y < size and rows[y][x] != "~" and (x, y) != came_from:
            distances[action] = abs(target[0] - x) + abs(target[1] - y)
    return min(distances, key=lambda action: distances[action])


size, players, my_seat = read_numbers()
max_rounds, basket_size, plant_cost, grow_every = read_numbers()
barns = [(x, y) for x, y in (read_numbers() for _ in range(players))]
came_from = barns[my_seat]

while True:
    [this_round] = read_numbers()
    rows = [input() for _ in range(size)]  # "." grass, "~" pond, "B" barn, a digit: a tree's apples
    pickers = [Picker(*read_numbers()) for _ in range(players)]

    me = pickers[my_seat]
    target = barns[my_seat] if me.basket > 0 else fullest_tree(rows)
    print(step_towards(target, (me.x, me.y), came_from, rows), flush=True)
    came_from = (me.x, me.y)
