/* The state of a game, and what a round does to it. rules.md gives the same rules in words. */
#ifndef RULES_H
#define RULES_H

#include <stdbool.h>

#include "wire.h"

enum {
    SIZE = 9, /* The cells along a side of the map. */
    MIN_PLAYERS = 2,
    MAX_PLAYERS = 4,
    MAX_APPLES = 5,     /* The most that hang on one tree. */
    EJECTED_SCORE = -1, /* The same as in game.toml. */
};

/* The options under [rules] in game.toml. */
typedef struct {
    int max_rounds;
    int basket_size;
    int plant_cost;
    int grow_every;
} Rules;

typedef struct {
    int x, y; /* From the top left corner. */
} Point;

typedef enum { GRASS, POND, TREE, BARN } Terrain;

typedef struct {
    Terrain terrain;
    int apples;
} Cell;

typedef enum { NORTH, EAST, SOUTH, WEST, WAIT, PLANT, ACTION_COUNT } Action;

typedef struct {
    Point position;
    Point barn;
    int basket;
    int score;
    bool ejected;
} Picker;

typedef struct {
    Rules rules;
    int players;
    int rounds_played;
    Cell cells[SIZE][SIZE];      /* By y, then x. */
    Picker pickers[MAX_PLAYERS]; /* By seat. */
} Game;

/* True if a terrain is on the cell at `centre`, or on one of the eight around it. */
bool is_near(const Game *game, Point centre, Terrain terrain);

/* Take a seat's picker out of the game. */
void eject(Game *game, int seat);

/* Play one round with each seat's action, and add what happened to `summary`. */
void play_round(Game *game, const Action actions[MAX_PLAYERS], Text *summary);

bool is_over(const Game *game);

#endif
