/* What a round does to a game. No step depends on the order of the seats. */
#include "rules.h"

static const Point DIRECTIONS[] = {
    [NORTH] = {0, -1}, [EAST] = {1, 0}, [SOUTH] = {0, 1}, [WEST] = {-1, 0}};

static bool is_on_map(Point point) {
    return point.x >= 0 && point.x < SIZE && point.y >= 0 && point.y < SIZE;
}

static bool stands_on(const Picker *picker, Point point) {
    return !picker->ejected && picker->position.x == point.x && picker->position.y == point.y;
}

static int count_pickers(const Game *game, Point point) {
    int count = 0;
    for (int seat = 0; seat < game->players; seat++) {
        if (stands_on(&game->pickers[seat], point)) count++;
    }
    return count;
}

bool is_near(const Game *game, Point centre, Terrain terrain) {
    for (int y = centre.y - 1; y <= centre.y + 1; y++) {
        for (int x = centre.x - 1; x <= centre.x + 1; x++) {
            if (is_on_map((Point){x, y}) && game->cells[y][x].terrain == terrain) return true;
        }
    }
    return false;
}

/* Each step of a round plays for one seat. It decides by `before`, the game as the step found it,
 * so a seat never sees what the step has already done for another. */
typedef void Step(Game *game, const Game *before, int seat, Action action, Text *summary);

static void walk(Game *game, const Game *before, int seat, Action action, Text *summary) {
    if (action == WAIT || action == PLANT) return;
    Point from = before->pickers[seat].position;
    Point to = {from.x + DIRECTIONS[action].x, from.y + DIRECTIONS[action].y};
    if (!is_on_map(to)) {
        append(summary, "$%d walks into the hedge.\n", seat);
    } else if (before->cells[to.y][to.x].terrain == POND) {
        append(summary, "$%d stops at a pond.\n", seat);
    } else {
        game->pickers[seat].position = to;
    }
}

static void plant(Game *game, const Game *before, int seat, Action action, Text *summary) {
    if (action != PLANT) return;
    Point here = before->pickers[seat].position;
    if (before->pickers[seat].basket < before->rules.plant_cost) {
        append(summary, "$%d has too few apples to plant a tree.\n", seat);
    } else if (before->cells[here.y][here.x].terrain != GRASS || is_near(before, here, TREE)) {
        append(summary, "$%d has no room to plant a tree.\n", seat);
    } else {
        game->pickers[seat].basket -= before->rules.plant_cost;
        game->cells[here.y][here.x].terrain = TREE;
        append(summary, "$%d plants a tree.\n", seat);
    }
}

static void deliver(Game *game, const Game *before, int seat, Action action, Text *summary) {
    const Picker *picker = &before->pickers[seat];
    if (!stands_on(picker, picker->barn) || picker->basket == 0) return;
    game->pickers[seat].score += picker->basket;
    game->pickers[seat].basket = 0;
    append(summary, "$%d brings %d home.\n", seat, picker->basket);
}

static void bump(Game *game, const Game *before, int seat, Action action, Text *summary) {
    const Picker *picker = &before->pickers[seat];
    int spilled = 0;
    for (int other = 0; other < before->players; other++) {
        if (stands_on(&before->pickers[other], picker->position)) {
            spilled += before->pickers[other].basket;
        }
    }
    int share = spilled / count_pickers(before, picker->position);
    game->pickers[seat].basket = share;
    if (share > picker->basket) {
        append(summary, "$%d gains %d in a bump.\n", seat, share - picker->basket);
    } else if (share < picker->basket) {
        append(summary, "$%d loses %d in a bump.\n", seat, picker->basket - share);
    }
}

static void pick(Game *game, const Game *before, int seat, Action action, Text *summary) {
    Point here = before->pickers[seat].position;
    int share = before->cells[here.y][here.x].apples / count_pickers(before, here);
    int room = before->rules.basket_size - before->pickers[seat].basket;
    int picked = share < room ? share : room;
    if (picked == 0) return;
    game->pickers[seat].basket += picked;
    game->cells[here.y][here.x].apples -= picked;
    append(summary, "$%d picks %d.\n", seat, picked);
}

static void grow(Game *game) {
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            Cell *cell = &game->cells[y][x];
            if (cell->terrain == TREE && cell->apples < MAX_APPLES) cell->apples++;
        }
    }
}

void play_round(Game *game, const Action actions[MAX_PLAYERS], Text *summary) {
    static Step *const steps[] = {walk, plant, deliver, bump, pick};
    for (unsigned i = 0; i < sizeof steps / sizeof steps[0]; i++) {
        Game before = *game;
        for (int seat = 0; seat < game->players; seat++) {
            if (!game->pickers[seat].ejected) steps[i](game, &before, seat, actions[seat], summary);
        }
    }
    game->rounds_played++;
    if (game->rounds_played % game->rules.grow_every == 0) grow(game);
}

void eject(Game *game, int seat) {
    Picker *picker = &game->pickers[seat];
    picker->ejected = true;
    picker->position = (Point){-1, -1};
    picker->basket = 0;
    picker->score = EJECTED_SCORE;
}

bool is_over(const Game *game) {
    int remaining = 0;
    for (int seat = 0; seat < game->players; seat++) {
        if (!game->pickers[seat].ejected) remaining++;
    }
    return remaining < MIN_PLAYERS || game->rounds_played == game->rules.max_rounds;
}
