/* The picture of a game, for spectators. */
#ifndef DRAWING_H
#define DRAWING_H

#include "rules.h"
#include "wire.h"

/* Write the game as one SVG document, in which $0, $1... stand for the names of the seats. */
void draw(const Game *game, Text *svg);

#endif
