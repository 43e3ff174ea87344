// Keeps the parts of a page that are marked data-live fresh, and marks the reader's own bot.
"use strict";

(() => {
  const PAUSE_MS = 2000;
  const LONGEST_PAUSE_MS = 30000;
  const PAUSE_PER_WAIT = 10;
  const parts = [...document.querySelectorAll("[data-live]")];
  // Each part's HTML as the server last sent it, since sorting a table changes what is on the page.
  const sent = new Map(parts.map((part) => [part, part.innerHTML]));
  const ownKey = `own bot at ${document.querySelector("nav .home").href}`;
  let etag = null;

  // Public pages are the same for every reader, so the browser remembers the reader's bot: it
  // learns the name on the author's own page, and forgets it on the sign-in page.
  function markOwnBot() {
    try {
      const own = document.querySelector("[data-own]");
      if (own) localStorage.setItem(ownKey, own.dataset.own);
      if (document.querySelector("[data-signed-out]")) localStorage.removeItem(ownKey);
      document.getElementById("sign-up-link")?.toggleAttribute("hidden", ownKey in localStorage);
      for (const name of document.querySelectorAll("#standings td.name bdi")) {
        name.closest("tr").classList.toggle("own", name.textContent === localStorage.getItem(ownKey));
      }
    } catch {
      // The browser allows no storage.
    }
  }

  // Takes the member's things off the screen at once, whether or not the server can be reached.
  function clearOnSigningOut({ target: form }) {
    if (form.id !== "sign-out") return;
    for (const part of document.querySelectorAll("main section, main [data-live]")) part.remove();
    form.querySelector("span").textContent = "You are not signed out until the server answers.";
    localStorage.removeItem(ownKey);
  }

  // Puts the fresh content into a part, keeping the reader's sort order, sideways scroll and focus.
  function replace(part, fresh) {
    const controls = () => [...part.querySelectorAll("a, button, summary")];
    const focused = controls().indexOf(document.activeElement);
    const sorted = part.querySelector("th[aria-sort]");
    const scrolls = [...part.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
    // It keeps its height until tables.js has been at it, or the reader would lose their place.
    part.style.minHeight = `${part.offsetHeight}px`;
    requestAnimationFrame(() => (part.style.minHeight = ""));
    part.replaceChildren(...fresh.childNodes);
    const heading = [...part.querySelectorAll("th")].find((cell) => cell.textContent === sorted?.textContent);
    // A click sorts one way and a second click the other, so two at most restore the order.
    for (let clicks = 0; heading && clicks < 2; clicks++) {
      if (heading.getAttribute("aria-sort") !== sorted.getAttribute("aria-sort")) heading.click();
    }
    part.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = scrolls[index] ?? 0));
    controls()[focused]?.focus({ preventScroll: true });
  }

  // Whether the reader has selected text in the part, which replacing it would undo.
  function isSelected(part) {
    const selection = getSelection();
    return !selection.isCollapsed && part.contains(selection.anchorNode);
  }

  async function refresh() {
    // The first header keeps this from counting as use of the reader's session. The second spares
    // the server from sending a page again, even one that the browser may not store.
    const headers = { "Arena-Refresh": "1", ...(etag && { "If-None-Match": etag }) };
    const response = await fetch(location.href, { cache: "no-store", headers });
    if (response.status === 304) return void (await response.text());
    if (response.status === 401 || response.status === 404) return location.reload();
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A part that is left as it is now must be brought up to date next time.
    etag = parts.some(isSelected) ? null : response.headers.get("ETag");
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (!fresh || fresh.innerHTML === sent.get(part) || isSelected(part)) continue;
      sent.set(part, fresh.innerHTML);
      replace(part, fresh);
    }
    markOwnBot();
  }

  const noAnswerNotice = Object.assign(document.createElement("p"), {
    className: "notice",
    textContent: "The server does not answer, so this page may be out of date. It keeps trying.",
  });

  async function keepFresh() {
    const began = performance.now();
    try {
      if (!document.hidden) await refresh();
      noAnswerNotice.remove();
    } catch {
      document.querySelector("main").prepend(noAnswerNotice);
    }
    // When answers are slow, every open page asks less often, and the server catches up.
    const pause = PAUSE_PER_WAIT * (performance.now() - began);
    setTimeout(keepFresh, Math.min(Math.max(pause, PAUSE_MS), LONGEST_PAUSE_MS));
  }

  addEventListener("submit", clearOnSigningOut);
  // The Back button may bring back a page from memory, after its reader has signed out.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  markOwnBot();
  if (parts.length) setTimeout(keepFresh, PAUSE_MS);
})();
