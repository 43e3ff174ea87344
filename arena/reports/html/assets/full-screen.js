// Fills the screen with the page. Style sheets see that as the class `filling` on its root.
"use strict";

function toggleFullScreen() {
  const root = document.documentElement;
  // An iPhone lets no page have the whole screen. The class alone then fills the window.
  if (root.classList.toggle("filling")) root.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

document.addEventListener("fullscreenchange", () => {
  document.documentElement.classList.toggle("filling", Boolean(document.fullscreenElement));
});
