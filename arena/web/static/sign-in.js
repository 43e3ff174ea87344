// Sends an opened link's secret to the server, which then asks what to do with it. A browser never
// sends a fragment by itself.
"use strict";

function readFragment() {
  const form = document.getElementById("sign-in");
  if (!form || !location.hash) return;
  if (location.pathname === new URL(form.action).pathname) {
    form.elements.link.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    form.submit();
    return;
  }
  // This form stands in for another page, and the fragment is a place in that page.
  for (const next of document.querySelectorAll("input[name=next]")) {
    if (next.value) next.value = next.value.split("#")[0] + location.hash;
  }
}

addEventListener("hashchange", readFragment);
readFragment();
