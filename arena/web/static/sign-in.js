// Exchanges a personal link's secret for a cookie. A browser never sends a fragment by itself.
"use strict";

function signIn() {
  const secret = location.hash.slice(1);
  const form = document.getElementById("sign-in");
  if (!secret || location.pathname !== new URL(form.action).pathname) return;
  history.replaceState(null, "", location.pathname);
  form.elements.link.value = secret;
  form.submit();
}

addEventListener("hashchange", signIn);
signIn();
