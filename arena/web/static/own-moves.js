// Shows the author of a bot in a replay their notes on each of its moves, and a file to debug it by.
// It follows the "stepshown" event of replay.js, and uses that script's `element`.
"use strict";

{
  const address = new URL(document.currentScript.dataset.notes, location.href);
  const seatsByLeg = new Map();
  let latest = null;

  // A promise of the reader's own seats in that leg, each with its notes. A visitor has none.
  const ownSeats = (leg) => {
    if (!seatsByLeg.has(leg)) {
      address.searchParams.set("leg", leg);
      const seats = fetch(address)
        .then((answer) => answer.json())
        .then((answer) => answer.seats)
        .catch(() => []);
      seatsByLeg.set(leg, seats);
    }
    return seatsByLeg.get(leg);
  };

  const describeMove = (own, after, heading) => {
    const notes = own.notes.filter((note) => note.after === after);
    const file = element("a", "", "Download this move");
    file.href = `${own.file}&after=${after}`;
    const command = element("code", "", "arena debug FILE YOUR_BOT");
    return [
      element("h2", "", heading),
      ...notes.flatMap((note) => [element("h3", "", note.title), element("pre", "", note.text)]),
      ...(notes.length ? [] : [element("p", "note", "No output is kept for this move.")]),
      element("p", "", file, ", and stop your bot there with ", command),
    ];
  };

  const panel = () => {
    if (!document.getElementById("own-moves")) {
      const section = element("section");
      section.id = "own-moves";
      document.getElementById("story").after(section);
    }
    return document.getElementById("own-moves");
  };

  document.addEventListener("stepshown", async ({ detail }) => {
    latest = detail;
    const seats = await ownSeats(detail.leg);
    if (detail !== latest || !seats.length) return;
    const moved = seats.filter((own) => detail.moves?.seats.includes(own.seat));
    const parts = moved.flatMap((own) => {
      const heading = seats.length > 1 ? `Your bot's move, in seat ${own.seat}` : "Your bot's move";
      return describeMove(own, detail.moves.move, heading);
    });
    const hint = "At each of your bot's moves, you alone see here what it printed.";
    panel().replaceChildren(...(parts.length ? parts : [element("p", "note", hint)]));
  });
}
