// Shows any game a step at a time. See replay.js for the interface, and stage.js for the position.
// Step 0 is the first position. A later one is a seat's move, or moves that several made at once.
"use strict";

// At normal speed a game takes about this long, unless its steps would be too quick or too slow.
const GAME_MS = 60000;
const QUICKEST_STEP_MS = 150;
const SLOWEST_STEP_MS = 900;

// The actions of one step, in sentences.
function narrateActions(rotation, step) {
  const lines = step.seats.map((seat, index) => {
    const [name, action] = [rotation.bots[seat], step.actions[index]];
    const fault = faultAt(rotation, seat, step.move);
    const instead = `The default, ${action}, is played for it.`;
    if (step.opening) return `Opening: ${action} is played for ${name}, not by it.`;
    if (!rotation.has_default_actions) return fault ? describeFault(fault) : `${name} plays ${action}.`;
    if (fault) return `${describeFault(fault)} ${instead}`;
    if (hadForfeited(rotation, seat, step.move)) return `${name} has forfeited. ${instead}`;
    const isThisMove = (other) => other.bot === name && other.move === step.move;
    const invalid = rotation.faults.find((other) => other.kind === "invalid" && isThisMove(other));
    if (invalid) return describeFault(invalid);
    if (rotation.doubtful.includes(step.move + index)) return describeDoubtful(name, action);
    return `${name} plays ${action}.`;
  });
  return lines.length > 1 ? ["At the same time:", ...lines] : lines;
}

const faultsIn = (rotation, step) =>
  step?.seats.map((seat) => faultAt(rotation, seat, step.move)).filter(Boolean) ?? [];

// The faults of bots that were asked in this position, in a game that numbers faults so.
function faultsAskedAt(rotation, index) {
  const { steps, moves_belong_to_step_before: isNumberedSo } = rotation.game;
  const isNext = steps[index]?.number === (steps[index - 1]?.number ?? 0) + 1;
  return isNumberedSo && isNext ? faultsIn(rotation, steps[index]) : [];
}

function narrate(rotation, index) {
  const { steps } = rotation.game;
  const step = steps[index - 1];
  const lines = step ? [] : ["The start."];
  if (step) {
    const skipped = step.number - 1 - (steps[index - 2]?.number ?? 0);
    if (skipped) lines.push(`The game is too long to show whole. Steps left out here: ${skipped}.`);
    lines.push(...narrateActions(rotation, step));
    lines.push(...step.dropped_out.map((seat) => `${rotation.bots[seat]} is out of the game.`));
    if (step.remarks) lines.push(step.remarks);
  }
  const asked = faultsAskedAt(rotation, index);
  return [...lines, ...asked.map((fault) => `In this position, ${describeFault(fault)}`)].join("\n");
}

// Who sits where, and who has dropped out so far.
function drawSeats(rotation, index) {
  const past = rotation.game.steps.slice(0, index);
  const rows = rotation.bots.map((name, seat) => {
    const exit = past.find((step) => step.dropped_out.includes(seat));
    const isForfeit = rotation.placed_last.includes(seat);
    const payoff = payoffElement("td", rotation.payoffs[seat]);
    if (isForfeit) payoff.append(" ", element("span", "mark", "forfeit"));
    return [
      element("td", "words name", element("span", "bot", name)),
      element("td", "", String(seat)),
      element("td", "", exit ? `step ${exit.number}` : ""),
      payoff,
    ];
  });
  return table(["Bot", "Seat", "Out at", "Payoff in this leg"], rows);
}

function makeViewer(page, rotations, address) {
  let rotation = null;
  let index = 0; // How many of the page's steps have been taken. A long game's are not all there.

  const steps = () => rotation.game.steps;
  const numberAt = (at) => steps()[at - 1]?.number ?? 0;
  const moves = {
    first: () => go(0),
    back: () => go(index - 1),
    forward: () => go(index + 1),
    result: () => go(Infinity),
  };
  const labels = { first: "Start", back: "← Back", forward: "Step →", result: "Result" };
  const buttons = Object.keys(labels).map((move) => button(move, moves[move], labels[move]));
  const slider = element("input");
  slider.type = "range";
  slider.setAttribute("aria-label", "Step");
  slider.addEventListener("input", () => go(slider.value));
  const progress = element("span", "progress");
  const stage = makeStage(page.stage, rotations, page.frameAddress);
  const seats = element("div");
  page.controls.append(element("div", "", ...buttons), element("div", "", slider, progress));
  page.stage.after(stage.caption);
  page.details.append(seats);

  function go(to) {
    const { first, first_picture: picture } = rotation.game;
    index = within(to, steps().length);
    const step = steps()[index - 1];
    const start = { number: 0, move: -1, position: first, picture };
    stage.show(rotation, { ...(step ?? start), isLast: index === steps().length });
    seats.replaceChildren(drawSeats(rotation, index));
    Object.assign(slider, { max: steps().length, value: index });
    progress.textContent = `Step ${numberAt(index)} of ${numberAt(steps().length)}`;
    const faults = [...faultsIn(rotation, step), ...faultsAskedAt(rotation, index)];
    page.tell(narrate(rotation, index), faults.length > 0);
  }

  function goToFault(fault) {
    if (fault.move === null) return go(0);
    const before = steps().findLastIndex((step) => step.move <= fault.move);
    go(faultsAskedAt(rotation, before).includes(fault) ? before : before + 1);
  }

  function goToNumber(number) {
    go(steps().filter((step) => step.number <= number).length);
  }

  return {
    show(chosen, fault) {
      const isFirstShown = rotation === null;
      const wasAtResult = index === rotation?.game.steps.length;
      rotation = chosen;
      if (fault) goToFault(fault);
      else if (isFirstShown) goToNumber(Number(address.get("step")));
      // Legs are played differently, so only the start and the result correspond.
      else go(wasAtResult ? Infinity : 0);
    },
    advance: moves.forward,
    restart: moves.first,
    isOver: () => index === steps().length,
    pace: () => Math.max(QUICKEST_STEP_MS, Math.min(GAME_MS / steps().length, SLOWEST_STEP_MS)),
    lastMoves: () => steps()[index - 1] ?? null,
    summary: ({ bots }) => `${bots[0]} in seat 0`,
    bookmark: () => ({ step: numberAt(index) }),
    keys: {
      ArrowLeft: moves.back,
      ArrowRight: moves.forward,
      "Shift+ArrowLeft": () => go(index - 10),
      "Shift+ArrowRight": () => go(index + 10),
      Home: moves.first,
      End: moves.result,
    },
    help: "Keys: ← → step, with Shift by ten; Home the start; End the result",
  };
}
