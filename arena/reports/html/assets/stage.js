// Shows a step's position: in Kaggle's viewer, as the game's own picture, or else as text.
// The stage keeps one size for a whole board, so that nothing moves from step to step.
"use strict";

const MOST_ROWS = 60;
// Sentences wrap, at no fewer columns than this. No other line does: it may be part of a board.
const PROSE_COLUMNS = 44;
const isProse = (line) => line.length > PROSE_COLUMNS && /(\p{L}{2,}[,.:]? ){4}/u.test(line);

// Tells the style sheet how many columns and rows the largest of the positions has.
function measureText(stage, rotations) {
  let columns = 1;
  let rows = 1;
  let hasProse = false;
  for (const { game } of rotations) {
    for (const text of [game.first, ...game.steps.map((step) => step.position)]) {
      let itsRows = 0;
      for (const line of text.split("\n")) {
        const wraps = isProse(line);
        hasProse ||= wraps;
        columns = Math.max(columns, wraps ? PROSE_COLUMNS : line.length);
        itsRows += wraps ? Math.ceil(line.length / PROSE_COLUMNS) : 1;
      }
      rows = Math.max(rows, itsRows);
    }
  }
  stage.classList.toggle("wordy", hasProse);
  stage.style.setProperty("--columns", columns);
  stage.style.setProperty("--rows", Math.min(rows, MOST_ROWS));
}

function drawText(position) {
  const lines = position.split(/(?<=\n)/);
  return lines.map((line) => (isProse(line) ? element("span", "prose", line) : line));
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
    text.replaceChildren(...drawText(step.position));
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
