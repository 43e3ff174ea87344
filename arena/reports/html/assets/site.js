// Sorts the tables, and reads out the heat map's cells.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

// What a cell sorts by: its text, its number, or null if its figure is unknown.
function sortKey(cell) {
  if (cell.classList.contains("words")) return cell.textContent;
  const text = cell.dataset.value ?? cell.textContent;
  return text === "" ? null : Number(text);
}

// Rows that tie keep the order in which the page had them.
const firstOrder = new WeakMap();

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  if (!firstOrder.has(body)) firstOrder.set(body, [...body.rows]);
  const reverse = { ascending: "descending", descending: "ascending" };
  const order = reverse[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  const sign = order === "ascending" ? 1 : -1;
  const compare = (one, other) => {
    const [a, b] = [sortKey(one.cells[column]), sortKey(other.cells[column])];
    // An unknown figure is last in either order.
    if (a === null) return b === null ? 0 : 1;
    if (b === null) return -1;
    return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
  };
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  body.append(...[...firstOrder.get(body)].sort(compare));
}

// Shows the figure of the heat map's cell that the reader points at.
function makeReadable(image) {
  const section = image.closest("section");
  const { names, leads } = JSON.parse(section.querySelector("script").textContent);
  const narrow = section.querySelector("source");
  const read = (event) => {
    const shown = matchMedia(narrow.media).matches ? narrow : image;
    const [left, top, width, height] = shown.dataset.box.split(" ").map(Number);
    const column = Math.floor(((event.offsetX / image.width - left) / width) * names.length);
    const row = Math.floor(((event.offsetY / image.height - top) / height) * names.length);
    const lead = leads[row]?.[column];
    if (lead === undefined || row === column) return;
    section.querySelector("output").textContent =
      `${names[row]} against ${names[column]}: ${lead ?? "no figure"}`;
  };
  image.addEventListener("pointermove", read);
  image.addEventListener("pointerdown", read);
}

// On the document, so that a table which is put in later sorts too.
document.addEventListener("click", (event) => {
  const heading = event.target.closest("table.sortable th");
  if (heading) sortBy(heading);
});
document.querySelectorAll("#versus img").forEach(makeReadable);
