/* The map that a seed gives. */
#ifndef MAP_H
#define MAP_H

#include <stdint.h>

#include "rules.h"

/* Lay out the barns, pickers, trees and ponds of a game whose number of players is set. */
void lay_out_map(Game *game, uint64_t seed);

#endif
