/* The map that a seed gives. Its trees and ponds look the same after a quarter turn. */
#include "map.h"

enum { QUARTERS = 4, TREES_PER_QUARTER = 2, PONDS_PER_QUARTER = 2, ATTEMPTS = 100 };

/* Return a number from 0 to limit - 1, by SplitMix64. rand() differs from one C library to the
 * next, and a seed must give the same map on every machine. */
static int random_below(uint64_t *state, int limit) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (int)((bits ^ (bits >> 31)) % (uint64_t)limit);
}

/* Return a point whose x and y are both from `least` to `most`. */
static Point random_point(uint64_t *state, int least, int most) {
    int x = least + random_below(state, most - least + 1);
    int y = least + random_below(state, most - least + 1);
    return (Point){x, y};
}

/* Return a point turned clockwise about the middle of the map. */
static Point turned(Point point, int quarters) {
    for (int i = 0; i < quarters; i++) point = (Point){SIZE - 1 - point.y, point.x};
    return point;
}

/* Put a cell at a point and at its three turned twins, if all four are grass and none would touch
 * its own kind. Return whether they were put. */
static bool put_four(Game *game, Point point, Cell cell) {
    Game changed = *game;
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        Point twin = turned(point, quarter);
        if (changed.cells[twin.y][twin.x].terrain != GRASS) return false;
        if (is_near(&changed, twin, cell.terrain)) return false;
        changed.cells[twin.y][twin.x] = cell;
    }
    *game = changed;
    return true;
}

/* Put four of a cell at random, at least `margin` cells from the hedge, if there is room. */
static void scatter(Game *game, uint64_t *state, Cell cell, int margin) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (put_four(game, random_point(state, margin, SIZE - 1 - margin), cell)) return;
    }
}

void lay_out_map(Game *game, uint64_t seed) {
    uint64_t state = seed;

    Point first_barn = random_point(&state, 1, 2);
    for (int seat = 0; seat < game->players; seat++) {
        Point barn = turned(first_barn, seat * QUARTERS / game->players);
        game->cells[barn.y][barn.x].terrain = BARN;
        game->pickers[seat] = (Picker){.position = barn, .barn = barn};
    }

    game->cells[SIZE / 2][SIZE / 2] = (Cell){.terrain = TREE, .apples = MAX_APPLES};
    for (int i = 0; i < TREES_PER_QUARTER; i++) {
        scatter(game, &state, (Cell){.terrain = TREE, .apples = 1 + random_below(&state, 3)}, 0);
    }
    /* A pond touches neither the hedge nor another pond, so no cell is ever cut off. */
    for (int i = 0; i < PONDS_PER_QUARTER; i++) scatter(game, &state, (Cell){.terrain = POND}, 1);
}
