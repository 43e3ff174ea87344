// Chooses the moves, with the functions of messages.h. A Value lasts until the next message.

#include "messages.h"

// Before each game. The message has game, rules, players, seat and seed.
static void start(Value message) {}

// `view` is what this seat may know. Return one of `legal`, whose first is the default. In a game
// of open actions it holds only examples, and any valid action is accepted.
static Value choose(Value view, Value legal) { return at(legal, length(legal) - 1); }
