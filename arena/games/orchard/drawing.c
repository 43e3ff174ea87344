/* The picture of a game, for spectators.
 *
 * Every frame is stored, compressed. So each shape is defined once, and what never changes comes
 * first: a frame then costs little more than its differences from the one before. */
#include "drawing.h"

enum { CELL = 10, CARD_SPACING = 20, CARD_WIDTH = 74 };

static const char *const SEAT_COLOURS[MAX_PLAYERS] = {"#27c", "#e71", "#94c", "#d38"};

/* Each shape fills one cell. "tree3" is a tree with three apples. */
static const char SHAPES[] =
    "<defs>"
    "<pattern id='lawn' width='20' height='20' patternUnits='userSpaceOnUse'>"
    "<path d='M0 0h20v20H0' fill='#bd8'/><path d='M0 0h10v20h10V10H0' fill='#b2d680'/></pattern>"
    "<g id='pond'><rect x='.7' y='1.2' width='8.6' height='7.6' rx='3.4' fill='#6bd'/>"
    "<path d='M2.5 4q1 1 2 0M5 6q1 1 2 0' fill='none' stroke='#fff' stroke-width='.4'/></g>"
    "<g id='barn'><path d='M1 9V4l4-3 4 3v5' fill='currentColor'/>"
    "<path d='M3 9V5h4v4L3 5m4 0L3 9' fill='none' stroke='#fff' stroke-width='.4'/></g>"
    "<g id='picker' stroke='#fff' stroke-width='.3'>"
    "<path d='M2.4 9.5a2.6 3.6 0 0 1 5.2 0z' fill='currentColor'/>"
    "<circle cx='5' cy='4.7' r='1.7' fill='#eb9'/>"
    "<path d='M2 4l1.5-.7q1.5-3 3 0L8 4z' fill='currentColor'/></g>"
    "<circle id='apple' r='.9' fill='#e32' stroke='#fdb' stroke-width='.2'/>"
    "<g id='tree0'><path d='M4.2 6h1.6v3.6H4.2' fill='#853'/>"
    "<path d='M3 7.5a2.4 2.4 0 0 1-1-4.5a3.1 3.1 0 0 1 6 0a2.4 2.4 0 0 1-1 4.5' fill='#384'/></g>"
    "<g id='tree1'><use href='#tree0'/><use href='#apple' x='5' y='2.2'/></g>"
    "<g id='tree2'><use href='#tree1'/><use href='#apple' x='2.5' y='5.6'/></g>"
    "<g id='tree3'><use href='#tree2'/><use href='#apple' x='7.5' y='5.6'/></g>"
    "<g id='tree4'><use href='#tree3'/><use href='#apple' x='3.7' y='3.9'/></g>"
    "<g id='tree5'><use href='#tree4'/><use href='#apple' x='6.3' y='3.9'/></g>"
    "</defs>\n";

static void draw_ground(const Game *game, Text *svg) {
    append(svg, "<rect x='-4' y='-4' width='176' height='98' fill='#fbf6e9'/>"
                "<rect width='90' height='90' rx='1' fill='url(#lawn)' stroke='#384'/>");
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            if (game->cells[y][x].terrain != POND) continue;
            append(svg, "<use href='#pond' x='%d' y='%d'/>", x * CELL, y * CELL);
        }
    }
    for (int seat = 0; seat < game->players; seat++) {
        Point barn = game->pickers[seat].barn;
        append(svg, "<use href='#barn' color='%s' x='%d' y='%d'/>", SEAT_COLOURS[seat],
               barn.x * CELL, barn.y * CELL);
    }
    append(svg, "\n");
}

static void draw_trees(const Game *game, Text *svg) {
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            Cell cell = game->cells[y][x];
            if (cell.terrain != TREE) continue;
            append(svg, "<use href='#tree%d' x='%d' y='%d'/>", cell.apples, x * CELL, y * CELL);
        }
    }
    append(svg, "\n");
}

static void draw_pickers(const Game *game, Text *svg) {
    /* Each seat stands a little to one side, so that pickers on one cell can all be seen. */
    static const int SIDEWAYS[MAX_PLAYERS] = {-2, 2, -1, 1};
    for (int seat = 0; seat < game->players; seat++) {
        const Picker *picker = &game->pickers[seat];
        if (picker->ejected) continue;
        append(svg, "<use href='#picker' color='%s' x='%d' y='%d'/>", SEAT_COLOURS[seat],
               picker->position.x * CELL + SIDEWAYS[seat], picker->position.y * CELL);
    }
    append(svg, "\n");
}

/* Draw a seat's name, score and basket. The inner <svg> cuts off a name that is too long. */
static void draw_card(const Game *game, int seat, Text *svg) {
    const Picker *picker = &game->pickers[seat];
    append(svg,
           "<svg x='95' y='%d' width='%d' height='18' fill='%s'>"
           "<rect width='%d' height='18' rx='2'/><g fill='#fff'><text x='3' y='6'>$%d</text>",
           12 + seat * CARD_SPACING, CARD_WIDTH, SEAT_COLOURS[seat], CARD_WIDTH, seat);
    if (picker->ejected) {
        append(svg, "<text x='3' y='15'>thrown out</text>");
    } else {
        append(svg,
               "<text x='3' y='15' font-size='8'>%d</text>"
               "<text x='71' y='15' text-anchor='end'>basket %d/%d</text>",
               picker->score, picker->basket, game->rules.basket_size);
    }
    append(svg, "</g></svg>\n");
}

void draw(const Game *game, Text *svg) {
    append(svg, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-4 -4 176 98' "
                "font-family='sans-serif' font-size='4'>%s", SHAPES);
    draw_ground(game, svg);
    draw_trees(game, svg);
    draw_pickers(game, svg);
    for (int seat = 0; seat < game->players; seat++) draw_card(game, seat, svg);
    append(svg,
           "<text x='95' y='7' font-size='7' fill='#384'>Orchard</text>"
           "<text x='169' y='7' text-anchor='end' fill='#543'>round %d of %d</text></svg>\n",
           game->rounds_played, game->rules.max_rounds);
}
