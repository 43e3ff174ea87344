/* Orchard's referee: read the settings, ask the bots round by round, and give the scores. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drawing.h"
#include "map.h"
#include "rules.h"
#include "wire.h"

enum { FIRST_TURN_MS = 1000, TURN_MS = 100, QUOTED_LENGTH = 30 };

static const char *const ACTION_NAMES[ACTION_COUNT] = {
    [NORTH] = "NORTH", [EAST] = "EAST", [SOUTH] = "SOUTH",
    [WEST] = "WEST",   [WAIT] = "WAIT", [PLANT] = "PLANT",
};

/* Return the whole number in `text`, or fail with a message about `what`. */
static long long parse_number(const char *what, const char *text, long long least, long long most) {
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || errno != 0 || number < least || number > most) {
        fail("%s must be a whole number from %lld to %lld, not \"%s\".", what, least, most, text);
    }
    return number;
}

static void set_rule(Rules *rules, const char *key, const char *value) {
    if (strcmp(key, "MAX_ROUNDS") == 0) {
        rules->max_rounds = parse_number(key, value, 1, 500);
    } else if (strcmp(key, "BASKET_SIZE") == 0) {
        rules->basket_size = parse_number(key, value, 1, 99);
    } else if (strcmp(key, "PLANT_COST") == 0) {
        rules->plant_cost = parse_number(key, value, 0, 99);
    } else if (strcmp(key, "GROW_EVERY") == 0) {
        rules->grow_every = parse_number(key, value, 1, 99);
    } else {
        fail("Orchard has no rule \"%s\". It has MAX_ROUNDS, BASKET_SIZE, PLANT_COST and "
             "GROW_EVERY.", key);
    }
}

/* Read INIT, and return the game that it asks for. */
static Game start_game(void) {
    Game game = {.rules = {.max_rounds = 75, .basket_size = 8, .plant_cost = 3, .grow_every = 5}};
    int64_t seed = 0;
    char line[LINE_SIZE];

    int lines = expect_message("INIT");
    if (lines == 0) fail("INIT must give the number of players.");
    read_line(line);
    game.players = parse_number("The number of players", line, MIN_PLAYERS, MAX_PLAYERS);
    for (int i = 1; i < lines; i++) {
        read_line(line);
        char *equals = strchr(line, '=');
        if (equals == NULL) fail("Expected key=value in INIT, but read \"%s\".", line);
        *equals = '\0';
        const char *key = line, *value = equals + 1;
        if (strcmp(key, "seed") == 0) {
            seed = parse_number(key, value, INT64_MIN, INT64_MAX);
        } else {
            set_rule(&game.rules, key, value);
        }
    }
    expect_message("GET_GAME_INFO");
    lay_out_map(&game, (uint64_t)seed);
    return game;
}

/* Write what a bot is told once, before its first round. */
static void write_setup(const Game *game, int seat, Text *input) {
    const Rules *rules = &game->rules;
    append(input, "%d %d %d\n", SIZE, game->players, seat);
    append(input, "%d %d %d %d\n", rules->max_rounds, rules->basket_size, rules->plant_cost,
           rules->grow_every);
    for (int owner = 0; owner < game->players; owner++) {
        append(input, "%d %d\n", game->pickers[owner].barn.x, game->pickers[owner].barn.y);
    }
}

/* Write what every bot is told in each round. */
static void write_round(const Game *game, Text *input) {
    static const char SYMBOLS[] = {[GRASS] = '.', [POND] = '~', [BARN] = 'B'};
    append(input, "%d\n", game->rounds_played + 1);
    for (int y = 0; y < SIZE; y++) {
        char row[SIZE + 1] = {0};
        for (int x = 0; x < SIZE; x++) {
            Cell cell = game->cells[y][x];
            row[x] = cell.terrain == TREE ? '0' + cell.apples : SYMBOLS[cell.terrain];
        }
        append(input, "%s\n", row);
    }
    for (int seat = 0; seat < game->players; seat++) {
        const Picker *picker = &game->pickers[seat];
        append(input, "%d %d %d %d\n", picker->position.x, picker->position.y, picker->basket,
               picker->score);
    }
}

/* Make a bot's answer fit to quote: short, printable, and with no "$" to pass for a seat's name. */
static void make_quotable(char answer[LINE_SIZE]) {
    answer[QUOTED_LENGTH] = '\0';
    for (char *character = answer; *character != '\0'; character++) {
        if (!isprint((unsigned char)*character) || *character == '$') *character = '?';
    }
}

/* Ask a seat for its action. If it gives none, write why in `fault`. */
static Action ask_for_action(const Game *game, int seat, Text *fault) {
    bool is_first_turn = game->rounds_played == 0;
    int milliseconds = is_first_turn ? FIRST_TURN_MS : TURN_MS;
    Text input = {0};
    if (is_first_turn) write_setup(game, seat, &input);
    write_round(game, &input);

    char answer[LINE_SIZE];
    if (!ask_bot(seat, &input, milliseconds, answer)) {
        append(fault, "it did not answer within %d ms", milliseconds);
        return WAIT;
    }
    for (Action action = 0; action < ACTION_COUNT; action++) {
        if (strcmp(answer, ACTION_NAMES[action]) == 0) return action;
    }
    make_quotable(answer);
    append(fault, "it answered \"%s\", which is not NORTH, EAST, SOUTH, WEST, WAIT or PLANT",
           answer);
    return WAIT;
}

/* Ask every seat, throw out those at fault, and play the round. */
static void referee_round(Game *game) {
    const Game before = *game; /* Every seat is shown this, so that none gains by going last. */
    Action actions[MAX_PLAYERS] = {0};
    Text summary = {0}, tooltips = {0};

    for (int seat = 0; seat < game->players; seat++) {
        if (game->pickers[seat].ejected) continue;
        Text fault = {0};
        actions[seat] = ask_for_action(&before, seat, &fault);
        if (fault.length > 0) {
            eject(game, seat);
            append(&summary, "$%d is thrown out: %s.\n", seat, fault.characters);
            append(&tooltips, "$%d is thrown out: %s.\n%d\n", seat, fault.characters, seat);
        }
    }
    play_round(game, actions, &summary);
    if (summary.length > 0) send_message("SUMMARY", &summary);
    if (tooltips.length > 0) send_message("TOOLTIP", &tooltips);
}

static void send_view(const Game *game) {
    Text svg = {0};
    draw(game, &svg);
    send_message("VIEW", &svg);
}

static void send_scores(const Game *game) {
    Text scores = {0};
    for (int seat = 0; seat < game->players; seat++) {
        append(&scores, "%d %d\n", seat, game->pickers[seat].score);
    }
    send_message("SCORES", &scores);
}

int main(void) {
    Game game = start_game();
    send_view(&game);
    while (!is_over(&game)) {
        referee_round(&game);
        send_view(&game);
    }
    send_scores(&game);
    return 0;
}
