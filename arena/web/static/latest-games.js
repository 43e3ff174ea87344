// Plays a running final's latest games one after another, in a frame beside its standings.
// live.js keeps the list of its latest matches fresh.
"use strict";

(() => {
  const PAUSE_MS = 2000;
  // Racehorse is shown from its last hand, since a whole game would take ten minutes.
  const LAST_HAND = 9999;
  const section = document.getElementById("latest-games");
  const frame = section.querySelector("iframe");
  const timesShown = new Map();
  let speed = "1";

  // The newest of the matches that have been shown least, with a board and a leg that have not.
  function nextGame() {
    const times = (match) => timesShown.get(match.number) ?? 0;
    const matches = JSON.parse(document.getElementById("latest-matches").textContent);
    const [match] = matches.sort((a, b) => times(a) - times(b) || b.number - a.number);
    if (!match) return null;
    const board = times(match) % match.addresses.length;
    const leg = Math.floor(times(match) / match.addresses.length) % match.legs;
    return { number: match.number, address: match.addresses[board], leg: leg + 1 };
  }

  // Waits for the replay to be made, so that the last result stays on the screen meanwhile.
  async function isMade(address) {
    const request = { method: "HEAD", cache: "no-store", headers: { "Arena-Refresh": "1" } };
    for (;;) {
      const response = await fetch(address, request).catch(() => null);
      if (!response?.headers.has("Retry-After")) return response?.status === 200;
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  }

  async function showNext() {
    const game = nextGame();
    if (!game) section.hidden = true;
    else timesShown.set(game.number, (timesShown.get(game.number) ?? 0) + 1);
    if (!game || !(await isMade(game.address))) return void setTimeout(showNext, PAUSE_MS);
    section.hidden = false;
    dispatchEvent(new Event("layoutchange"));
    const place = new URLSearchParams({ leg: game.leg, hand: LAST_HAND, play: speed });
    frame.addEventListener("load", follow, { once: true });
    // This adds nothing to the Back button. For the same board, the page loads itself again.
    frame.contentWindow.location.replace(`${game.address}#${place}`);
  }

  function follow() {
    const page = frame.contentDocument;
    if (!page?.getElementById("viewer")) return void setTimeout(showNext, PAUSE_MS);
    page.addEventListener("gameplayed", (event) => {
      event.preventDefault();
      speed = page.querySelector("#playback .speed").value;
      showNext();
    });
  }

  section.querySelector("button").addEventListener("click", toggleFullScreen);
  showNext();
})();
