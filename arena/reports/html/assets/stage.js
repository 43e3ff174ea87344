// Shows a step's position: in Kaggle's viewer, as the game's own picture, or else as text.
// The stage keeps one size for a whole board, so that nothing moves from step to step.
"use strict";

const MOST_ROWS = 60;

// Tells the style sheet how many columns and rows the largest of the positions has.
function measureText(stage, rotations) {
  let columns = 1;
  let rows = 1;
  for (const { game } of rotations) {
    for (const text of [game.first, ...game.steps.map((step) => step.position)]) {
      const lines = text.split("\n");
      rows = Math.max(rows, lines.length);
      for (const line of lines) columns = Math.max(columns, line.length);
    }
  }
  stage.style.setProperty("--columns", columns);
  stage.style.setProperty("--rows", Math.min(rows, MOST_ROWS));
}

// Returns show(rotation, step), where `step` has a number, a position and a picture, and the
// `caption`, which has any key to the picture and a button that changes between picture and text.
function makeStage(stage, rotations, frameAddress) {
  const text = element("pre");
  const image = element("img");
  image.alt = "The position";
  const hasPictures = rotations.some(
    ({ game }) => game.first_picture || game.steps.some((step) => step.picture),
  );
  const hasText = rotations.some(({ game }) => game.steps.some((step) => step.position));
  const gameName = rotations[0].game.episode?.name;
  let frame = frameAddress ? makeKaggleFrame(frameAddress, gameName, dropFrame) : null;
  let wantsText = false;
  let shown = null;

  const switcher = button("link", () => {
    wantsText = !wantsText;
    draw();
  });
  const key = element("span");
  measureText(stage, rotations);
  stage.append(text, image, ...(frame ? [frame.node] : []));
  image.addEventListener("error", () => reveal(text));
  image.addEventListener("load", takeShape, { once: true });

  function takeShape() {
    const shape = image.naturalWidth / image.naturalHeight;
    if (shape) stage.style.setProperty("--shape", shape);
  }

  function dropFrame() {
    frame.node.remove();
    frame = null;
    draw();
  }

  function reveal(node) {
    for (const child of stage.children) child.classList.toggle("unseen", child !== node);
  }

  function draw() {
    const { rotation, step } = shown;
    const canDraw = Boolean(frame) || hasPictures;
    switcher.hidden = !(canDraw && hasText);
    switcher.textContent = wantsText ? "Show the picture" : "Show as text";
    stage.classList.toggle("drawn", canDraw && !wantsText);
    text.textContent = step.position;
    key.textContent = frame && !wantsText ? frame.key(rotation) : "";
    if (frame?.canShow(step) && !wantsText) {
      frame.show(rotation, step);
      reveal(frame.node);
    } else if (step.picture && !wantsText) {
      // As an image, SVG runs no script and loads nothing.
      image.src = `data:image/svg+xml,${encodeURIComponent(step.picture)}`;
      reveal(image);
    } else {
      reveal(text);
    }
  }

  return {
    caption: element("p", "caption", key, switcher),
    show(rotation, step) {
      shown = { rotation, step };
      draw();
    },
  };
}
