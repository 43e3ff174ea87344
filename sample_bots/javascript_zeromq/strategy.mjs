// Chooses a Racehorse move: bids on its best suit, and as a defender gangs up on the pitcher.

const STRENGTH_NEEDED = { 2: 6, 3: 9, 4: 13 };
const TRUMP_STRENGTH = { A: 4, K: 3, Q: 2, J: 2, T: 2 };
const GAME_VALUE = { A: 4, K: 3, Q: 2, J: 1, T: 10 };

// A card is its rank and its suit, such as "TH".
const rank = (card) => "23456789TJQKA".indexOf(card[0]) + 2;
const suit = (card) => card[1];

let game;

export function start(message) {
  game = message.game;
}

export function choose(view, legal) {
  if (game !== "racehorse") return legal[0];
  if (view.phase === "bid") {
    const best = Math.max(...view.hand.map((card) => strength(view.hand, suit(card))));
    return legal.filter((bid) => best >= STRENGTH_NEEDED[bid]).at(-1) ?? legal[0];
  }
  return legal.reduce((best, card) => (appeal(card, view) > appeal(best, view) ? card : best));
}

function strength(hand, trump) {
  const trumps = hand.filter((card) => suit(card) === trump);
  return trumps.reduce((sum, card) => sum + (TRUMP_STRENGTH[card[0]] ?? 1), 0);
}

// What capturing the card is worth, towards Game, Jack and Low.
function prize(card, trump) {
  const point = suit(card) === trump && (card[0] === "J" || rank(card) <= 4);
  return (GAME_VALUE[card[0]] ?? 0) + (point ? 25 : 0);
}

function beats(card, other, trump) {
  return suit(card) === suit(other) ? rank(card) > rank(other) : suit(card) === trump;
}

// How good the card is to play now. The highest is played.
function appeal(card, { seat, hand, pitcher, trump, trick }) {
  if (trump === null) return 100 * strength(hand, suit(card)) + rank(card);
  const pitching = seat === pitcher;
  const thrift = -prize(card, trump) - rank(card) - (suit(card) === trump ? 20 : 0);
  if (trick.length === 0) {
    const drawsTrumps = pitching && suit(card) === trump && rank(card) >= 12;
    return drawsTrumps ? rank(card) : thrift;
  }
  const [winner, best] = trick.reduce((top, play) => (beats(play[1], top[1], trump) ? play : top));
  if (pitching) return beats(card, best, trump) ? rank(card) : thrift;
  const pitcherPlayed = trick.some(([player]) => player === pitcher);
  const pitcherLoses = pitcherPlayed && (winner !== pitcher || beats(card, best, trump));
  return pitcherLoses ? prize(card, trump) : thrift;
}
