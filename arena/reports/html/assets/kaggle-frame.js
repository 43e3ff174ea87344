// Drives Kaggle's own viewer by messages, in a frame that has no origin and so no cookies.
// The page in the frame is made by kaggle_viewer.py.
"use strict";

// What is particular to a game's viewer.
//   ahead   it shows the moves that are made after its step, and so has nothing for step 0
//   looks   how each seat is drawn, where the viewer does not always say so itself
//   size    the width and height that it needs on a wide screen, in pixels
const QUIRKS = {
  connectx: { looks: ["blue", "grey"] },
  halite: { looks: ["yellow", "red", "green", "purple"] },
  hungry_geese: { looks: ["white", "blue", "green", "red"] },
  kaggriculture: { size: [1300, 880] },
  kaggriculture_beginner: { size: [1100, 880] },
  kore_fleets: { looks: ["blue", "red", "yellow", "pink"] },
  mab: { ahead: true },
  rps: { ahead: true },
};
// The viewers lay themselves out badly in a small frame. So it is never under this many pixels
// wide or high, and is shrunk to fit.
const SMALLEST_FRAME = 520;
// How long a viewer has to say that it is ready, once its page has loaded.
const PATIENCE_MS = 2000;

// Some viewers put names and actions into their page as markup.
const withoutMarkup = (text) => text.replaceAll("<", "‹");

// A viewer names the winner of the game as it was played out, and knows nothing of forfeits.
function seatLabels(rotation, step) {
  return rotation.bots.map((bot, seat) => {
    const name = withoutMarkup(bot).replaceAll('"', "”");
    if (hadForfeited(rotation, seat, step.move + 1)) return `default for ${name}`;
    return step.isLast && rotation.placed_last.includes(seat) ? `${name} (forfeit)` : name;
  });
}

// Returns the frame's `node`, canShow(step), show(rotation, step), and key(rotation), which says
// who is drawn how. Calls `giveUp` if the viewer will not run.
function makeKaggleFrame(address, gameName, giveUp) {
  const { ahead = false, looks = null, size = null } = QUIRKS[gameName] ?? {};
  const frame = element("iframe");
  frame.title = "The game, in Kaggle's viewer";
  frame.setAttribute("sandbox", "allow-scripts");
  frame.tabIndex = -1;
  const node = element("div", "kaggle", frame);
  let isReady = false;
  let wanted = null;
  let sent = {};

  const post = (message) => frame.contentWindow.postMessage(message, "*");

  function send() {
    if (!isReady || !wanted) return;
    const { rotation, step } = wanted;
    const names = seatLabels(rotation, step);
    const message = { step: ahead ? step.number - 1 : step.number, parentHandlesUi: true };
    if (rotation !== sent.rotation || String(names) !== String(sent.names)) {
      const episode = JSON.parse(withoutMarkup(JSON.stringify(rotation.game.episode)));
      message.replay = { ...episode, info: { TeamNames: names } };
      message.agents = names.map((name, index) => ({ index, name }));
    }
    sent = { rotation, names };
    post(message);
  }

  function hear({ source, data }) {
    if (source !== frame.contentWindow) return;
    if (data.failed) return fail();
    if (data.ready) {
      isReady = true;
      sent = {};
    }
    // A viewer hears of steps only once it has drawn, so the step is sent again then.
    if (data.ready || data.listening) send();
  }

  function fail() {
    if (node.isConnected) giveUp();
  }

  function fit() {
    const room = [node.clientWidth, node.clientHeight];
    const fixed = room[0] > SMALLEST_FRAME ? size : null;
    const scale = fixed
      ? Math.min(room[0] / fixed[0], room[1] / fixed[1])
      : Math.min(Math.min(...room) / SMALLEST_FRAME, 1);
    const [width, height] = fixed ?? room.map((length) => length / scale);
    frame.style.width = `${width}px`;
    frame.style.height = `${height}px`;
    frame.style.transform = `translate(-50%, -50%) scale(${scale})`;
  }

  // A click on one of the viewer's own buttons would otherwise take the keys from the page.
  function takeKeysBack() {
    setTimeout(() => document.activeElement === frame && frame.blur(), 200);
  }

  addEventListener("message", hear);
  addEventListener("blur", takeKeysBack);
  frame.addEventListener("load", () => setTimeout(() => isReady || fail(), PATIENCE_MS));
  new ResizeObserver(fit).observe(node);
  frame.src = address;

  return {
    node,
    canShow: (step) => !ahead || step.number > 0,
    key: ({ bots }) => (looks ? bots.map((bot, seat) => `${bot} is ${looks[seat]}.`).join(" ") : ""),
    show(rotation, step) {
      wanted = { rotation, step };
      send();
    },
  };
}
