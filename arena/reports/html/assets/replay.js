// What every game's replay page has: the rotations, their faults and the board's totals.
//
// The game's viewer defines makeViewer(root, rotations, address, changed), which returns:
//   show(rotation, fault)  to draw that rotation, at the fault if one is given
//   summary(rotation)      a few words for the rotation's button
//   position()             what to keep in the page's address, which comes back as `address`
//   key(event)             to handle a key, and say whether it did
// It calls changed() whenever it has drawn.
"use strict";

// Strings become text nodes, never markup: names and games' texts come from strangers.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", action);
  return node;
}

function signed(amount) {
  const rounded = Number(amount.toFixed(2));
  return rounded > 0 ? `+${rounded}` : String(rounded);
}

function money(tag, amount) {
  return element(tag, amount < 0 ? "loss" : "gain", signed(amount));
}

function table(headings, rows) {
  const cells = headings.map((text, column) => element("th", column ? "" : "words", text));
  const body = rows.map((row) => element("tr", "", ...row));
  const head = element("thead", "", element("tr", "", ...cells));
  return element("div", "scroll", element("table", "", head, element("tbody", "", ...body)));
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function totals(rotations) {
  const rows = rotations[0].bots.map((bot, seat) => {
    const number = rotations[0].numbers[seat];
    const name = element(number ? "a" : "span", "", bot);
    if (number) name.href = `../bots/${number}.html`;
    const payoffs = rotations.map((it) => it.payoffs[it.bots.indexOf(bot)]);
    return { name, payoffs, total: payoffs.reduce((sum, payoff) => sum + payoff) };
  });
  rows.sort((a, b) => b.total - a.total);
  return table(
    ["Bot", "Total", ...rotations.map((_, leg) => `Leg ${leg + 1}`)],
    rows.map(({ name, payoffs, total }) => [
      element("td", "words name", name),
      money("td", total),
      ...payoffs.map((payoff) => element("td", "", signed(payoff))),
    ]),
  );
}

function incidents(rotation, goTo) {
  const absent = rotation.bots
    .filter((_, seat) => rotation.absent[seat])
    .map((bot) => element("li", "notice", `${bot} had forfeited: default actions fill its seat.`));
  const faults = rotation.faults.map((fault) => {
    const place = fault.place ? ` (${fault.place})` : "";
    const cost = fault.forfeit
      ? "It forfeited, and default actions fill its seat from there."
      : "It cost a strike.";
    const link = button("link", () => goTo(fault), `Fault ${fault.id}${place}`);
    return element("li", "notice", link, ` by ${fault.bot}: ${fault.kind}. ${cost}`);
  });
  return [...absent, ...faults];
}

function start(root, rotations) {
  const address = new URLSearchParams(location.hash.slice(1));
  const bot = address.get("bot");
  let leg = 0;

  const tabs = rotations.map((_, number) =>
    button("", () => show(number), element("b", "", `Leg ${number + 1}`), element("span")),
  );
  const viewer = makeViewer(root, rotations, address, changed);

  function changed() {
    tabs.forEach((tab, number) => {
      tab.setAttribute("aria-pressed", number === leg);
      tab.title = tab.lastChild.textContent = viewer.summary(rotations[number]);
    });
    const place = new URLSearchParams({ ...(bot && { bot }), leg: leg + 1, ...viewer.position() });
    try {
      history.replaceState(null, "", `#${place}`);
    } catch {
      // Safari refuses frequent changes of address, as when a key is held down.
    }
  }

  function show(number, fault) {
    leg = number;
    const notes = incidents(rotations[leg], (chosen) => show(leg, chosen));
    document.getElementById("incidents").replaceChildren(...notes);
    viewer.show(rotations[leg], fault);
  }

  document.getElementById("rotations").append(...tabs);
  document.getElementById("totals").append(element("h2", "", "The whole board"), totals(rotations));
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
    if (/^[1-9]$/.test(event.key) && event.key <= rotations.length) show(event.key - 1);
    else if (viewer.key(event)) event.preventDefault();
  });
  addEventListener("hashchange", () => location.reload());

  const fault = rotations.flatMap((it) => it.faults).find((it) => it.id === address.get("fault"));
  const wanted = (fault?.leg ?? Number(address.get("leg"))) - 1;
  show(rotations[wanted] ? wanted : 0, fault);
}

{
  const root = document.getElementById("viewer");
  unpack(root.dataset.packed).then(
    (rotations) => start(root, rotations),
    () => root.append("This browser is too old to unpack the replay."),
  );
}
