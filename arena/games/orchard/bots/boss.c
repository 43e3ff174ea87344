/* Orchard's house bot. It takes the trip that brings apples home fastest, and plants near its barn
 * early in the game. It never seeks or dodges a bump, which is one way to beat it. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 9, CELLS = SIZE * SIZE, MAX_PLAYERS = 4, MAX_APPLES = 5, FAR = 999 };
enum { TREES_PER_TRIP = 3, PLANTING_RADIUS = 2, PLANTING_PROFIT = 5 };

/* A cell is a number: y * SIZE + x. */
static char map[CELLS];
static int distance[CELLS][CELLS];
static int players, my_seat, max_rounds, basket_size, plant_cost, grow_every, this_round;
static int barns[MAX_PLAYERS], positions[MAX_PLAYERS], baskets[MAX_PLAYERS];

static int smaller(int a, int b) { return a < b ? a : b; }

static int read_number(void) {
    int number;
    if (scanf("%d", &number) != 1) exit(0); /* The game is over. */
    return number;
}

/* Read an x and a y. A picker that has been thrown out gives a negative cell. */
static int read_cell(void) {
    int x = read_number();
    return read_number() * SIZE + x;
}

static void read_setup(void) {
    read_number(); /* The size of the map. */
    players = read_number();
    my_seat = read_number();
    max_rounds = read_number();
    basket_size = read_number();
    plant_cost = read_number();
    grow_every = read_number();
    for (int seat = 0; seat < players; seat++) barns[seat] = read_cell();
}

static void read_round(void) {
    this_round = read_number();
    for (int cell = 0; cell < CELLS; cell++) {
        if (scanf(" %c", &map[cell]) != 1) exit(0);
    }
    for (int seat = 0; seat < players; seat++) {
        positions[seat] = read_cell();
        baskets[seat] = read_number();
        read_number(); /* The score. */
    }
}

/* Find the steps between every two cells, by Floyd and Warshall's method. */
static void measure_distances(void) {
    for (int a = 0; a < CELLS; a++) {
        for (int b = 0; b < CELLS; b++) {
            int steps = abs(a % SIZE - b % SIZE) + abs(a / SIZE - b / SIZE);
            distance[a][b] = steps <= 1 && map[a] != '~' && map[b] != '~' ? steps : FAR;
        }
    }
    for (int via = 0; via < CELLS; via++) {
        for (int a = 0; a < CELLS; a++) {
            for (int b = 0; b < CELLS; b++) {
                distance[a][b] = smaller(distance[a][b], distance[a][via] + distance[via][b]);
            }
        }
    }
}

/* Guess the apples on a tree when we reach it in `steps` rounds. */
static int expected_apples(int tree, int steps) {
    int grown = (this_round + steps - 2) / grow_every - (this_round - 1) / grow_every;
    int apples = smaller(map[tree] - '0' + grown, MAX_APPLES);
    for (int seat = 0; seat < players; seat++) {
        if (seat == my_seat || positions[seat] < 0 || baskets[seat] == basket_size) continue;
        if (distance[positions[seat]][tree] < steps) return apples / 2;
    }
    return apples;
}

/* A walk from where we stand, by way of some trees, and then home. */
typedef struct {
    int trees[TREES_PER_TRIP];
    int tree_count;
    int steps; /* To the last of the trees. */
    int basket;
} Trip;

static int last_stop(const Trip *trip) {
    return trip->tree_count > 0 ? trip->trees[trip->tree_count - 1] : positions[my_seat];
}

/* Return the apples that a trip brings home, less those that we could earn in the time it takes. */
static double worth(const Trip *trip) {
    const double apples_per_round = 0.45;
    int steps = trip->steps + distance[last_stop(trip)][barns[my_seat]];
    if (steps == 0 || steps > max_rounds - this_round + 1) return -FAR;
    return trip->basket - apples_per_round * steps;
}

static bool visits(const Trip *trip, int tree) {
    for (int i = 0; i < trip->tree_count; i++) {
        if (trip->trees[i] == tree) return true;
    }
    return false;
}

/* Return the best trip that begins with `start`. */
static Trip best_trip(Trip start) {
    Trip best = start;
    if (start.tree_count == TREES_PER_TRIP) return best;
    for (int tree = 0; tree < CELLS; tree++) {
        if (!isdigit(map[tree]) || tree == positions[my_seat] || visits(&start, tree)) continue;
        Trip trip = start;
        trip.steps += distance[last_stop(&start)][tree];
        trip.basket = smaller(trip.basket + expected_apples(tree, trip.steps), basket_size);
        if (trip.basket == start.basket) continue;
        trip.trees[trip.tree_count++] = tree;
        trip = best_trip(trip);
        if (worth(&trip) > worth(&best)) best = trip;
    }
    return best;
}

static bool should_plant(void) {
    int here = positions[my_seat];
    int crop = (max_rounds - this_round) / grow_every;
    if (map[here] != '.' || baskets[my_seat] < plant_cost) return false;
    if (crop < plant_cost + PLANTING_PROFIT) return false;
    for (int cell = 0; cell < CELLS; cell++) {
        bool touches = abs(cell % SIZE - here % SIZE) <= 1 && abs(cell / SIZE - here / SIZE) <= 1;
        if (touches && isdigit(map[cell])) return false;
    }
    return distance[here][barns[my_seat]] <= PLANTING_RADIUS;
}

static const char *step_towards(int target) {
    static const char *const NAMES[] = {"NORTH", "EAST", "SOUTH", "WEST"};
    static const int OFFSETS[] = {-SIZE, 1, SIZE, -1};
    int here = positions[my_seat];
    for (int direction = 0; direction < 4; direction++) {
        int next = here + OFFSETS[direction];
        if (next < 0 || next >= CELLS || distance[here][next] != 1) continue;
        if (distance[next][target] < distance[here][target]) return NAMES[direction];
    }
    return "WAIT";
}

static const char *choose_action(void) {
    if (should_plant()) return "PLANT";
    Trip trip = best_trip((Trip){.basket = baskets[my_seat]});
    return step_towards(trip.tree_count > 0 ? trip.trees[0] : barns[my_seat]);
}

int main(void) {
    read_setup();
    while (true) {
        read_round();
        if (this_round == 1) measure_distances();
        puts(choose_action());
        fflush(stdout);
    }
}
