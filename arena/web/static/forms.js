// Ignores a second tap on a form's button. It would cancel the first tap's answer, which may hold
// the only copy of a new link, or the cookie of a new account.
"use strict";

(() => {
  const AGAIN_AFTER_MS = 10000; // In case the reader has stopped the first from being sent.
  const sentAt = new WeakMap();
  addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt.get(event.target) < AGAIN_AFTER_MS) event.preventDefault();
    else sentAt.set(event.target, event.timeStamp);
  });
})();
