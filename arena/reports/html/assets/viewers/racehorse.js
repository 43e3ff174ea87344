// Shows Racehorse on a card table, a move at a time. See replay.js for the interface.
"use strict";

const RANKS = "23456789TJQKA";
// The invisible character after each symbol keeps phones from drawing it as an emoji.
const SYMBOLS = { S: "♠\ufe0e", H: "♥\ufe0e", C: "♣\ufe0e", D: "♦\ufe0e" };
const SUITS = { S: "spades", H: "hearts", C: "clubs", D: "diamonds" };
const POINTS = { high: "High", low: "Low", jack: "Jack", game: "Game" };

// How long a step is shown for, when the game plays by itself at normal speed.
const MOVE_MS = 700;
const PAYMENT_MS = 3000;

const rankOf = (card) => RANKS.indexOf(card[0]);
const rankName = (card) => card[0].replace("T", "10");
const cardName = (card) => rankName(card) + SYMBOLS[card[1]];
const SMUDGE = 5;
const bidName = (bid) => (bid === SMUDGE ? "smudge" : String(bid));
// Step 0 is the deal. Then come the bids, the cards, and last the payment.
const lastStep = (hand) => hand.bids.length + hand.plays.length + 1;

function pointsOf(hand, seat) {
  const points = Object.keys(POINTS).filter((point) => hand.points[point] === seat);
  return points.map((point) => POINTS[point]).join(", ");
}

function trickWinner(trick, trump) {
  const beats = (card, best) =>
    card[1] === best[1] ? rankOf(card) > rankOf(best) : card[1] === trump;
  return trick.reduce((best, play) => (beats(play[1], best[1]) ? play : best))[0];
}

// All that has happened in a hand after that many steps.
function sceneAt(rotation, number, step) {
  const hand = rotation.game[number];
  const seats = hand.cards.length;
  const plays = hand.plays.slice(0, Math.max(0, step - hand.bids.length));
  const tricks = [];
  for (let first = 0; first < plays.length; first += seats) {
    const cards = plays.slice(first, first + seats);
    tricks.push({ cards, winner: cards.length === seats ? trickWinner(cards, hand.trump) : null });
  }
  return {
    bids: hand.bids.slice(0, step),
    plays,
    tricks,
    origins: originsIn(rotation, number).slice(0, step),
    mover: [...hand.bids, ...hand.plays][step - 1]?.[0],
    pitcher: step >= hand.bids.length ? hand.pitcher : null,
    trump: plays.length ? hand.trump : null,
    paid: step === lastStep(hand),
  };
}

const movesOf = (hand) => hand.bids.length + hand.plays.length;
const movesIn = (hands) => hands.reduce((sum, hand) => sum + movesOf(hand), 0);
// The index of a fault's hand, from its place: "hand 7". Older leagues record no more than that.
const handOf = (fault) => /\d+/.exec(fault.place)?.[0] - 1;

// For each of a hand's moves: its seat, and why its bot did not choose it, if it did not.
function originsIn(rotation, number) {
  const hand = rotation.game[number];
  const first = movesIn(rotation.game.slice(0, number));
  return [...hand.bids, ...hand.plays].map(([seat], index) => {
    const move = first + index;
    const isEarlierForfeit = (fault) =>
      fault.bot === rotation.bots[seat] && fault.forfeit && handOf(fault) < number;
    const absent = hadForfeited(rotation, seat, move) || rotation.faults.some(isEarlierForfeit);
    const fault = faultAt(rotation, seat, move);
    const doubtful = rotation.doubtful.includes(move);
    return { seat, move, opening: move < rotation.opening, fault, absent, doubtful };
  });
}

function narrateResult(hand, scene, pitcher) {
  let haul = pointsOf(hand, hand.pitcher) || "no points";
  if (hand.bid === SMUDGE && !hand.made) {
    const taken = scene.tricks.filter((trick) => trick.winner === hand.pitcher).length;
    haul += `, having taken ${taken} of the 6 tricks (a smudge needs all 4 points and all 6)`;
  }
  return hand.made
    ? `${pitcher} makes ${bidName(hand.bid)} with ${haul}, and collects $${hand.bid} from each.`
    : `${pitcher} is set at ${bidName(hand.bid)} with ${haul}, and pays $${hand.bid} to each.`;
}

function narrateMove(scene, name, origin) {
  const action = (scene.plays.at(-1) ?? scene.bids.at(-1))[1];
  let what = action === "pass" ? "a pass" : `a bid of ${action}`;
  let deed = action === "pass" ? "passes" : `bids ${action}`;
  if (scene.plays.length) {
    what = cardName(action);
    deed = `${scene.tricks.at(-1).cards.length === 1 ? "leads" : "plays"} ${what}`;
  }
  if (origin.opening) return `Opening: ${what} is played for ${name}, not by it.`;
  if (origin.fault) return `${describeFault(origin.fault)} The default, ${what}, is played for it.`;
  if (origin.absent) return `${name} has forfeited. The default, ${what}, is played for it.`;
  if (origin.doubtful) return describeDoubtful(name, what.replace(/^a /, "A "));
  return `${name} ${deed}.`;
}

function narrate(hand, scene, names) {
  const pitcher = names[hand.pitcher];
  if (scene.paid) return narrateResult(hand, scene, pitcher);
  if (!scene.bids.length) return `${names[hand.dealer]} deals.`;
  const move = narrateMove(scene, names[scene.mover], scene.origins.at(-1));
  if (!scene.plays.length) {
    return scene.pitcher === null ? move : `${move} ${pitcher} pitches for ${bidName(hand.bid)}.`;
  }
  if (scene.plays.length === 1) return `${move} So ${SUITS[hand.trump]} are trump.`;
  const { winner } = scene.tricks.at(-1);
  return winner === null ? move : `${move} ${names[winner]} takes the trick.`;
}

function drawCard(card, trump) {
  const face = [element("b", "", rankName(card)), element("i", "", SYMBOLS[card[1]])];
  const node = element("span", `card ${SUITS[card[1]]}`, ...face);
  node.classList.toggle("trump", card[1] === trump);
  node.dataset.card = card;
  return node;
}

// Tells the style sheet where a seat goes. A player's left is seat + 1, so seats run clockwise:
// round an oval, or on a phone up one side and down the other.
function arrangeSeat(node, seat, seats) {
  const angle = (2 * Math.PI * seat) / seats;
  // Pushes a circle's points outwards, towards the table's corners.
  const bulge = (value) => Math.sign(value) * Math.abs(value) ** 0.8;
  const half = Math.ceil(seats / 2);
  node.style.setProperty("--x", bulge(-Math.sin(angle)).toFixed(3));
  node.style.setProperty("--y", bulge(Math.cos(angle)).toFixed(3));
  node.style.setProperty("--row", seat < half ? half - seat + 1 : seat - half + 2);
  node.classList.add(seat < half ? "west" : "east");
}

// A word for why a move was not its bot's own, or "" if it was.
function originTag(origin) {
  if (origin.opening) return "opening";
  if (origin.fault) return "fault";
  if (origin.absent) return "forfeited";
  return origin.doubtful ? "default?" : "";
}

// One player's name, cards and tags, and in front of them their card, bid or payment.
function drawPlayer(hand, scene, seat, name) {
  const suitOf = (card) => Object.keys(SUITS).indexOf(card[1]);
  const gone = new Set(scene.paid ? [] : scene.plays.map(([, card]) => card));
  const cards = hand.cards[seat]
    .filter((card) => !gone.has(card))
    .sort((a, b) => suitOf(a) - suitOf(b) || rankOf(b) - rankOf(a))
    .map((card) => drawCard(card, scene.trump));
  const taken = scene.tricks.filter((trick) => trick.winner === seat).length;
  const tags = element("div", "tags");
  if (seat === hand.dealer) tags.append(element("span", "dealer", "dealer"));
  if (seat === scene.pitcher) tags.append(element("span", "pitcher", "pitcher"));
  if (taken) tags.append(element("span", "", `won ${taken}`));
  const origin = scene.origins.findLast((move) => move.seat === seat);
  // A long name is cut short before its end, which is often all that tells it from another.
  const [, start, end] = /^(.{8,}?)( \S{1,7}|\w{3})$/u.exec(name) ?? [name, name, ""];
  const label = element("div", "who", element("span", "", start), end);
  label.title = name;

  const front = element("div", "front");
  const trick = scene.tricks.at(-1);
  const own = (moves) => moves.findLast(([mover]) => mover === seat)?.[1];
  if (scene.paid) {
    front.append(element("span", "call", payoffElement("span", hand.payoffs[seat])));
  } else if (trick && own(trick.cards)) {
    front.append(drawCard(own(trick.cards), scene.trump));
    front.classList.toggle("winner", trick.winner === seat);
  } else if (!trick && own(scene.bids)) {
    const call = own(scene.bids);
    front.append(element("span", call === "pass" ? "call pass" : "call", call));
  }
  if (origin && front.firstChild && !scene.paid) {
    const tag = originTag(origin);
    if (tag) tags.append(element("span", "fault", tag));
    front.classList.toggle("default", Boolean(tag));
  }
  const chair = element("div", "seat", label, element("div", "held", ...cards), tags);
  chair.classList.toggle("moved", seat === scene.mover);
  const player = element("div", "player", chair, front);
  arrangeSeat(player, seat, hand.cards.length);
  return player;
}

function drawContract(hand, scene) {
  const bid = `Bid ${bidName(hand.bid)}`;
  let lines = [scene.pitcher === null ? "Bidding" : bid, "no trump yet"];
  if (scene.trump) {
    const trump = `${SYMBOLS[hand.trump]} trump`;
    lines = [scene.paid ? `${bid}, ${hand.made ? "made" : "set"}` : bid, trump];
  }
  return element("div", "contract", element("b", "", lines[0]), element("span", "", lines[1]));
}

function drawLedger(rotation, number, scene) {
  const hand = rotation.game[number];
  const names = rotation.bots;
  const settled = rotation.game.slice(0, scene.paid ? number + 1 : number);
  const rows = names.map((name, seat) => {
    const bids = scene.bids.filter(([bidder]) => bidder === seat).map(([, call]) => call);
    return [
      element("td", "words name", element("span", "bot", name)),
      element("td", "", bids.join(", ")),
      element("td", "", scene.paid ? pointsOf(hand, seat) : ""),
      scene.paid ? payoffElement("td", hand.payoffs[seat]) : element("td"),
      element("td", "", signed(settled.reduce((sum, past) => sum + past.payoffs[seat], 0))),
    ];
  });
  return table(["Bot", "Bids", "Points", "Payment", "Balance"], rows);
}

function drawTricks(scene, names) {
  const lines = scene.tricks.map(({ cards, winner }) => {
    const faces = cards.map(([seat, card]) => {
      const face = element("span", SUITS[card[1]], cardName(card));
      face.classList.toggle("took", seat === winner);
      face.title = names[seat];
      return face;
    });
    return element("li", "", ...faces, element("em", "", names[winner] ?? ""));
  });
  return element("div", "tricks", element("h3", "", "Tricks"), element("ol", "", ...lines));
}

function makeViewer(page, rotations, address) {
  const hands = rotations[0].game.length;
  let rotation = null;
  let number = 0; // The index of the hand that is shown.
  let step = 0;

  const end = () => lastStep(rotation.game[number]);
  const moves = {
    previous: () => go(number - 1, 0),
    back: () => (step || !number ? go(number, step - 1) : go(number - 1, Infinity)),
    forward: () => (step < end() || number === hands - 1 ? go(number, step + 1) : moves.next()),
    next: () => (number < hands - 1 ? go(number + 1, 0) : moves.result()),
    deal: () => go(number, 0),
    result: () => go(number, Infinity),
  };
  const control = (move, label) => button(move, moves[move], label);

  const chooser = element("select");
  chooser.setAttribute("aria-label", "Hand");
  for (let hand = 1; hand <= hands; hand++) chooser.add(new Option(`Hand ${hand} of ${hands}`));
  chooser.addEventListener("change", () => go(chooser.selectedIndex, 0));
  const felt = element("div", "felt");
  const stepping = [control("deal", "Deal"), control("back", "← Back")];
  stepping.push(control("forward", "Step →"), control("result", "Result"));
  const choosing = [control("previous", "‹ Hand"), chooser, control("next", "Hand ›")];
  page.controls.append(element("div", "", ...stepping), element("div", "", ...choosing));
  page.stage.append(felt);

  function go(toHand, toStep) {
    number = within(toHand, hands - 1);
    step = within(toStep, end());
    const hand = rotation.game[number];
    const names = rotation.bots;
    const scene = sceneAt(rotation, number, step);
    const players = names.map((name, seat) => drawPlayer(hand, scene, seat, name));
    players[names.indexOf(page.followed)]?.classList.add("followed");
    felt.replaceChildren(drawContract(hand, scene), ...players);
    page.details.replaceChildren(drawLedger(rotation, number, scene), drawTricks(scene, names));
    chooser.selectedIndex = number;
    page.tell(narrate(hand, scene, names), !scene.paid && scene.origins.at(-1)?.fault);
  }

  function goToFault(fault) {
    if (fault.move === null) return go(handOf(fault), 0);
    let toHand = 0;
    let moveInHand = fault.move;
    while (moveInHand >= movesOf(rotation.game[toHand])) {
      moveInHand -= movesOf(rotation.game[toHand]);
      toHand += 1;
    }
    go(toHand, moveInHand + 1);
  }

  return {
    show(chosen, fault) {
      const isFirstShown = rotation === null;
      const wasAtResult = !isFirstShown && step === end();
      rotation = chosen;
      if (fault) goToFault(fault);
      else if (isFirstShown) go(address.get("hand") - 1, address.get("step"));
      // Rotations bid and play differently, so only the deal and the result correspond.
      else go(number, wasAtResult ? Infinity : 0);
    },
    advance: moves.forward,
    restart: () => go(0, 0),
    isOver: () => number === hands - 1 && step === end(),
    pace: () => (step === end() ? PAYMENT_MS : MOVE_MS),
    lastMoves() {
      const origin = originsIn(rotation, number)[step - 1];
      return origin ? { move: origin.move, seats: [origin.seat] } : null;
    },
    summary({ game, bots }) {
      const { pitcher, made, bid } = game[number];
      return `${made ? "Made" : "Set at"} ${bidName(bid)}: ${bots[pitcher]}`;
    },
    bookmark: () => ({ hand: number + 1, step }),
    keys: {
      ArrowLeft: moves.back,
      ArrowRight: moves.forward,
      "Shift+ArrowLeft": moves.previous,
      "Shift+ArrowRight": moves.next,
      Home: moves.deal,
      End: moves.result,
    },
    help: "Trumps are yellow. Keys: ← → step, with Shift by hands; Home the deal; End the result",
  };
}
