// Chooses the moves. Log with console.error: standard output is for answers alone.

// Before each game. The message has game, rules, players, seat and seed.
export function start(message) {}

// `view` is what this seat may know. Return one of `legal`, whose first is the default. In a game
// of open actions it holds only examples, and any valid action is accepted.
export function choose(view, legal) {
  return legal.at(-1);
}
