// Turns a table that is too wide for the screen into cards, one for each row. See `.cards` in
// server.css.
"use strict";

(() => {
  function fit(box) {
    const table = box.querySelector("table");
    if (!table?.tHead) return;
    // The page must not get shorter while the table is measured, or the reader loses their place.
    box.style.minHeight = `${box.offsetHeight}px`;
    table.classList.remove("cards");
    const isTooWide = box.scrollWidth > box.clientWidth;
    box.style.minHeight = "";
    if (!isTooWide) return;
    const labels = [...table.tHead.rows[0].cells].map((heading) => heading.textContent.trim());
    for (const cell of table.querySelectorAll("tbody td")) cell.dataset.label = labels[cell.cellIndex];
    table.classList.add("cards");
  }

  const fitAll = () => document.querySelectorAll("main .scroll").forEach(fit);
  let width = innerWidth;
  // A phone also resizes the page whenever its address bar slides away.
  addEventListener("resize", () => {
    if (innerWidth !== width) fitAll();
    width = innerWidth;
  });
  addEventListener("layoutchange", fitAll); // From latest-games.js, which takes half the page.
  new MutationObserver(fitAll).observe(document.querySelector("main"), { childList: true, subtree: true });
  fitAll();
})();
