// A starter for Orchard. It walks to the fullest tree, and carries what it picks straight home.
//
// To do better: fill the basket first, prefer trees that are near, and plant some of your own.
// Standard output is for actions only, so print your notes with console.error.

const DIRECTIONS = { NORTH: [0, -1], EAST: [1, 0], SOUTH: [0, 1], WEST: [-1, 0] };
const lines = require("readline").createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function readLine() {
  const { value, done } = await lines.next();
  if (done) process.exit(); // The game is over.
  return value;
}

async function readNumbers() {
  return (await readLine()).split(" ").map(Number);
}

function distance(a, b) {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
}

function fullestTree(rows) {
  let fullest = { apples: -1 };
  rows.forEach((row, y) => {
    [...row].forEach((symbol, x) => {
      const apples = Number(symbol); // NaN unless it is a tree.
      if (apples > fullest.apples) fullest = { x, y, apples };
    });
  });
  return fullest;
}

// Return the step that ends nearest the target. Never turning back gets it around ponds.
function stepTowards(target, here, cameFrom, rows) {
  if (distance(here, target) === 0) return "WAIT";
  let best = "WAIT";
  let nearest = Infinity;
  for (const [action, [dx, dy]] of Object.entries(DIRECTIONS)) {
    const next = { x: here.x + dx, y: here.y + dy };
    const symbol = rows[next.y]?.[next.x];
    if (symbol === undefined || symbol === "~" || distance(next, cameFrom) === 0) continue;
    if (distance(next, target) < nearest) {
      best = action;
      nearest = distance(next, target);
    }
  }
  return best;
}

async function play() {
  const [size, players, mySeat] = await readNumbers();
  const [maxRounds, basketSize, plantCost, growEvery] = await readNumbers();
  const barns = [];
  for (let seat = 0; seat < players; seat++) {
    const [x, y] = await readNumbers();
    barns.push({ x, y });
  }

  let cameFrom = barns[mySeat];
  while (true) {
    const [thisRound] = await readNumbers();
    const rows = []; // "." grass, "~" pond, "B" barn, a digit: a tree's apples
    for (let y = 0; y < size; y++) rows.push(await readLine());
    const pickers = [];
    for (let seat = 0; seat < players; seat++) {
      const [x, y, basket, score] = await readNumbers();
      pickers.push({ x, y, basket, score });
    }

    const me = pickers[mySeat];
    const target = me.basket > 0 ? barns[mySeat] : fullestTree(rows);
    console.log(stepTowards(target, me, cameFrom, rows));
    cameFrom = me;
  }
}

play();
