// Shows any game as the text that `arena replay` prints. See replay.js for the interface.
"use strict";

function makeViewer(root, rotations, address, changed) {
  const text = element("pre");
  root.append(text);
  return {
    show(rotation) {
      text.textContent = rotation.game;
      changed();
    },
    summary: (rotation) => `${rotation.bots[0]} in seat 0`,
    position: () => ({}),
    key: () => false,
  };
}
