// Shows any game a step at a time, with each position as text. See replay.js for the interface.
// Step 0 is the first position. A later one is a seat's move, or moves that several made at once.
"use strict";

function narrateAction(rotation, step, seat, action) {
  const name = rotation.bots[seat];
  const fault = faultAt(rotation, seat, step.move);
  const instead = `The default, ${action}, is played for it.`;
  if (step.opening) return `Opening: ${action} is played for ${name}, not by it.`;
  if (fault) return `${describeFault(fault)} ${instead}`;
  if (hadForfeited(rotation, seat, step.move)) return `${name} has forfeited. ${instead}`;
  return `${name} plays ${action}.`;
}

function narrate(rotation, number) {
  const { steps } = rotation.game;
  const step = steps[number - 1];
  const before = steps[number - 2];
  const lines = step ? [] : ["The start."];
  if (step) {
    const skipped = step.move - (before ? before.move + before.seats.length : 0);
    if (skipped) lines.push(`The game is too long to show whole. Moves left out here: ${skipped}.`);
    if (step.seats.length > 1) lines.push("At the same time:");
    step.seats.forEach((seat, index) => {
      lines.push(narrateAction(rotation, step, seat, step.actions[index]));
    });
  }
  if (number === steps.length) {
    const payoffs = rotation.bots.map((name, seat) => `${name} ${signed(rotation.payoffs[seat])}`);
    lines.push(`Result: ${payoffs.join(", ")}.`);
  }
  return lines.join("\n");
}

function drawSeats(rotation) {
  const rows = rotation.bots.map((name, seat) => [
    element("td", "words name", element("span", "bot", name)),
    element("td", "", String(seat)),
    payoffElement("td", rotation.payoffs[seat]),
  ]);
  return table(["Bot", "Seat", "Payoff in this leg"], rows);
}

function makeViewer(page, rotations, address) {
  let rotation = null;
  let number = 0;

  const moves = {
    first: () => go(0),
    back: () => go(number - 1),
    forward: () => go(number + 1),
    result: () => go(Infinity),
  };
  const labels = { first: "Start", back: "← Back", forward: "Step →", result: "Result" };
  const buttons = Object.keys(labels).map((move) => button(move, moves[move], labels[move]));
  const slider = element("input");
  slider.type = "range";
  slider.setAttribute("aria-label", "Step");
  slider.addEventListener("input", () => go(slider.value));
  const progress = element("span", "progress");
  const drawing = element("pre");
  page.controls.append(element("div", "", ...buttons), element("div", "", slider, progress));
  page.stage.append(drawing);

  function go(to) {
    const { first, steps } = rotation.game;
    number = within(to, steps.length);
    const step = steps[number - 1];
    drawing.textContent = step ? step.position : first;
    Object.assign(slider, { max: steps.length, value: number });
    progress.textContent = `Step ${number} of ${steps.length}`;
    const faulty = step?.seats.some((seat) => faultAt(rotation, seat, step.move));
    page.tell(narrate(rotation, number), faulty);
  }

  return {
    show(chosen, fault) {
      const isFirstShown = rotation === null;
      const wasAtResult = number === rotation?.game.steps.length;
      rotation = chosen;
      page.details.replaceChildren(drawSeats(rotation));
      if (fault) go(rotation.game.steps.findIndex((step) => step.move === fault.move) + 1);
      else if (isFirstShown) go(address.get("step"));
      // Legs are played differently, so only the start and the result correspond.
      else go(wasAtResult ? Infinity : 0);
    },
    summary: ({ bots }) => `${bots[0]} in seat 0`,
    bookmark: () => ({ step: number }),
    keys: {
      ArrowLeft: moves.back,
      ArrowRight: moves.forward,
      "Shift+ArrowLeft": () => go(number - 10),
      "Shift+ArrowRight": () => go(number + 10),
      Home: moves.first,
      End: moves.result,
    },
    help: "Keys: ← → step, with Shift by ten; Home the start; End the result",
  };
}
