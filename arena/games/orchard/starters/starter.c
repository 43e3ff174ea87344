/* A starter for Orchard. It walks to the fullest tree, and carries what it picks straight home.
 *
 * To do better: fill the basket first, prefer trees that are near, and plant some of your own.
 * Standard output is for actions only, so print your notes to stderr. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SIZE = 9, MAX_PLAYERS = 4 };

typedef struct {
    int x, y;
} Point;

typedef struct {
    Point position;
    int basket, score;
} Picker;

int size, players, my_seat, max_rounds, basket_size, plant_cost, grow_every, this_round;
char rows[MAX_SIZE][MAX_SIZE + 1]; /* '.' grass, '~' pond, 'B' barn, a digit: a tree's apples */
Point barns[MAX_PLAYERS];
Picker pickers[MAX_PLAYERS];

int read_number(void) {
    int number;
    if (scanf("%d", &number) != 1) exit(0); /* The game is over. */
    return number;
}

Point read_point(void) {
    int x = read_number();
    int y = read_number();
    return (Point){x, y};
}

void read_setup(void) {
    size = read_number();
    players = read_number();
    my_seat = read_number();
    max_rounds = read_number();
    basket_size = read_number();
    plant_cost = read_number();
    grow_every = read_number();
    for (int seat = 0; seat < players; seat++) barns[seat] = read_point();
}

void read_round(void) {
    this_round = read_number();
    for (int y = 0; y < size; y++) {
        if (scanf("%9s", rows[y]) != 1) exit(0);
    }
    for (int seat = 0; seat < players; seat++) {
        pickers[seat].position = read_point();
        pickers[seat].basket = read_number();
        pickers[seat].score = read_number();
    }
}

int distance(Point a, Point b) { return abs(a.x - b.x) + abs(a.y - b.y); }

Point fullest_tree(void) {
    Point fullest = {0, 0};
    int most_apples = -1;
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            if (isdigit(rows[y][x]) && rows[y][x] - '0' > most_apples) {
                fullest = (Point){x, y};
                most_apples = rows[y][x] - '0';
            }
        }
    }
    return fullest;
}

/* Return the step that ends nearest the target. Never turning back gets it around ponds. */
const char *step_towards(Point target, Point here, Point came_from) {
    static const char *const ACTIONS[] = {"NORTH", "EAST", "SOUTH", "WEST"};
    static const Point DIRECTIONS[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    if (distance(here, target) == 0) return "WAIT";
    const char *best = "WAIT";
    int nearest = 2 * size;
    for (int i = 0; i < 4; i++) {
        Point next = {here.x + DIRECTIONS[i].x, here.y + DIRECTIONS[i].y};
        if (next.x < 0 || next.x >= size || next.y < 0 || next.y >= size) continue;
        if (rows[next.y][next.x] == '~' || distance(next, came_from) == 0) continue;
        if (distance(next, target) < nearest) {
            best = ACTIONS[i];
            nearest = distance(next, target);
        }
    }
    return best;
}

int main(void) {
    read_setup();
    Point came_from = barns[my_seat];
    while (true) {
        read_round();
        Picker me = pickers[my_seat];
        Point target = me.basket > 0 ? barns[my_seat] : fullest_tree();
        puts(step_towards(target, me.position, came_from));
        fflush(stdout);
        came_from = me.position;
    }
}
