// What every game's replay page has: the legs, the keys, the faults and the result.
//
// The game's viewer defines makeViewer(page, rotations, address). `page` has the elements
// `controls`, `stage` and `details` to draw in, the name of the `followed` bot, the `frameAddress`
// of Kaggle's viewer if there is one, and tell(text, isFault), to call with what has just happened
// whenever it has drawn. It returns:
//   show(rotation, fault)  to draw that rotation, at the fault if one is given
//   summary(rotation)      a few words for the rotation's button
//   bookmark()             what to keep in the page's address, which comes back as `address`
//   lastMoves()            the {move, seats} that led to what is shown, as in a Step, or null
//   advance(), restart(), isOver(), pace()   as playback.js describes
//   keys                   what each key does, by a name such as "Home" or "Shift+ArrowLeft"
//   help                   the keys, in words
//
// For other scripts, the document gets two events. "stepshown" comes whenever the viewer has
// drawn, and its detail is {leg, rotation, moves}, with the leg from 1 and lastMoves().
// "gameplayed" comes when a game has played by itself to its end. Cancel it to stop there.
"use strict";

// Makes an element. Strings among its children become text and never markup, since names and
// games' texts come from strangers.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", action);
  return node;
}

function signed(amount) {
  const rounded = Number(amount.toFixed(2));
  return rounded > 0 ? `+${rounded}` : String(rounded);
}

function payoffElement(tag, amount) {
  return element(tag, amount < 0 ? "loss" : "gain", signed(amount));
}

// A whole number from 0 to `most`, whatever was typed into the address.
function within(value, most) {
  return Math.max(0, Math.min(Math.trunc(value) || 0, most));
}

// Makes a table from rows of cells. A column with nothing in any row is left out.
function table(headings, rows) {
  const used = (_, column) => rows.some((row) => row[column].textContent);
  const cells = headings.map((text, column) => element("th", column ? "" : "words name", text));
  const body = rows.map((row) => element("tr", "", ...row.filter(used)));
  const head = element("thead", "", element("tr", "", ...cells.filter(used)));
  return element("div", "scroll", element("table", "", head, element("tbody", "", ...body)));
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function describeFault({ bot, kind, answer, forfeit }) {
  if (kind === "invalid") return `${bot} played ${answer}, which the game calls invalid.`;
  const what = {
    illegal: answer ? `answered ${answer}, which is illegal` : "gave an illegal answer",
    error: "raised an error",
    protocol: "sent an answer that could not be read",
    timeout: "ran out of time",
    crash: "crashed",
    memory: "passed the memory limit",
    start: "did not start",
  }[kind];
  return `${bot} ${what}: a ${forfeit ? "forfeit" : "strike"}.`;
}

// Describes a default action of which it is not known whether the bot chose it.
function describeDoubtful(bot, action) {
  return `${action} is played by ${bot}, or for it by default.`;
}

// The fault that the seat's action replaces. `move` counts the actions before the step.
function faultAt(rotation, seat, move) {
  const bot = rotation.bots[seat];
  const partner = rotation.bots.slice(0, seat + 1).filter((other) => other === bot).length;
  const replacing = rotation.faults.filter((fault) => fault.kind !== "invalid");
  return replacing.find(
    (fault) => fault.bot === bot && fault.move === move && (fault.partner ?? partner) === partner,
  );
}

// Whether the seat's bot had forfeited before that move, as far as is recorded.
function hadForfeited(rotation, seat, move) {
  const forfeit = rotation.faults.find((fault) => fault.forfeit && fault.bot === rotation.bots[seat]);
  return rotation.absent[seat] || (forfeit?.move ?? Infinity) < move;
}

// Describes a fault that has no move: one at a game's start or end, or one from an older league.
function describeUnplaced(rotation, fault) {
  const where = fault.place
    ? `That was in ${fault.place}, at a move that was not recorded.`
    : "That was at the start or the end of the game, not at a move.";
  const isFilled = fault.forfeit && rotation.has_default_actions;
  const after = isFilled ? " Default actions fill its seat from there." : "";
  return `${describeFault(fault)} ${where}${after}`;
}

// The list items that tell of a rotation's forfeits and faults. A fault's button calls goTo.
function faultNotes(rotation, goTo) {
  const about = (flags, text) =>
    [...new Set(rotation.bots.filter((_, seat) => flags[seat]))].map((bot) => [`${bot} ${text}`]);
  const faults = rotation.faults.map((fault) => [
    button("link", () => goTo(fault), `Fault ${fault.id}${fault.place && ` (${fault.place})`}`),
    ` ${describeFault(fault)}`,
  ]);
  const ifDefaults = (text, otherwise = "") => (rotation.has_default_actions ? text : otherwise);
  return [
    ...about(
      rotation.absent,
      `had forfeited: ${ifDefaults("default actions fill its seat", "it takes no part")}.`,
    ),
    ...about(
      rotation.forfeit_unplaced,
      `forfeited${rotation.forfeited.length ? "" : " this match"}${ifDefaults(", so some of its moves here may be default actions")}.`,
    ),
    ...about(
      rotation.bots.map((_, seat) => rotation.forfeited.includes(seat)),
      `forfeited this game, and so is last in it${ifDefaults(", however the default actions fared")}.`,
    ),
    ...faults,
  ].map((parts) => element("li", "notice", ...parts));
}

function start(rotations) {
  const byId = (id) => document.getElementById(id);
  const address = new URLSearchParams(location.hash.slice(1));
  const faults = rotations.flatMap((rotation) => rotation.faults);
  const linkedFault = faults.find((fault) => fault.id === address.get("fault"));
  const followed = linkedFault?.bot ?? address.get("bot");
  let leg = null;

  const tabs = rotations.map((_, number) =>
    button("", () => show(number), element("b", "", `Leg ${number + 1}`), element("span")),
  );
  const [controls, stage, details] = ["controls", "stage", "details"].map(byId);
  const frameAddress = byId("viewer").dataset.frame;
  const page = { controls, stage, details, followed, frameAddress, tell };
  const viewer = makeViewer(page, rotations, address);
  const playback = makePlayback(byId("playback"), { ...viewer, goOn: goToNextLeg });

  function tell(text, isFault) {
    byId("story").textContent = text;
    byId("story").classList.toggle("fault", Boolean(isFault));
    byId("result").hidden = !viewer.isOver();
    const [winner, ...rest] = viewer.isOver() ? rotations[leg].result.split(/(?=\n)/) : [];
    byId("result").replaceChildren(element("b", "", winner ?? ""), ...rest);
    tabs.forEach((tab, number) => {
      tab.setAttribute("aria-pressed", number === leg);
      tab.title = tab.lastChild.textContent = viewer.summary(rotations[number]);
    });
    const bookmark = { ...(followed && { bot: followed }), leg: leg + 1, ...viewer.bookmark() };
    try {
      history.replaceState(null, "", `#${new URLSearchParams(bookmark)}`);
    } catch {
      // Safari refuses frequent changes of address, as when a key is held down.
    }
    const detail = { leg: leg + 1, rotation: rotations[leg], moves: viewer.lastMoves() };
    document.dispatchEvent(new CustomEvent("stepshown", { detail }));
  }

  function show(number, fault) {
    if (number === leg && !fault) return;
    leg = number;
    byId("fault-notes").replaceChildren(...faultNotes(rotations[leg], goToFault));
    viewer.show(rotations[leg], fault);
    if (fault?.move === null) tell(describeUnplaced(rotations[leg], fault), true);
  }

  function goToNextLeg() {
    const mayGoOn = document.dispatchEvent(new Event("gameplayed", { cancelable: true }));
    if (!mayGoOn || leg === rotations.length - 1) return false;
    show(leg + 1);
    viewer.restart();
    return true;
  }

  function goToFault(fault) {
    playback.pause();
    show(fault.leg - 1, fault);
    controls.scrollIntoView({ block: "nearest" });
  }

  const keys = { ...viewer.keys, p: playback.toggle, f: toggleFullScreen };

  function press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const isLeg = /^[1-9]$/.test(event.key) && event.key <= rotations.length;
    const name = event.shiftKey ? `Shift+${event.key}` : event.key;
    const action = isLeg ? () => show(event.key - 1) : keys[name];
    if (!action) return;
    if (name in viewer.keys) playback.pause();
    // A chooser with the focus would take the key as well, and not every browser can be stopped.
    if (event.target.matches("select")) event.target.blur();
    event.preventDefault();
    action();
  }

  byId("rotations").append(...tabs);
  byId("keys").textContent = `${viewer.help}; 1 to ${Math.min(rotations.length, 9)} the leg; P play or pause; F full screen.`;
  for (const type of ["click", "input"]) controls.addEventListener(type, playback.pause);
  document.addEventListener("keydown", press);
  addEventListener("hashchange", () => location.reload());
  show(within((linkedFault?.leg ?? address.get("leg")) - 1, rotations.length - 1), linkedFault);
  if (address.has("play")) playback.playAt(Number(address.get("play")));
}

unpack(document.getElementById("viewer").dataset.packed).then(start, () => {
  document.getElementById("story").textContent = "This browser is too old to unpack the replay.";
});
