// Loads the page again once its replay has been made. That keeps the step in its address.
"use strict";

(() => {
  const pause = 1000 * document.getElementById("waiting").dataset.seconds;

  async function ask() {
    const request = { method: "HEAD", cache: "no-store", headers: { "Arena-Refresh": "1" } };
    const response = await fetch(location.href, request).catch(() => null);
    if (response && !response.headers.has("Retry-After")) location.reload();
    else setTimeout(ask, pause);
  }

  setTimeout(ask, pause);
})();
