// Lets a replay play by itself, at a choice of speeds, and fill the screen.
"use strict";

const SPEEDS = [0.5, 1, 2, 4, 8];
const PAUSE_AT_RESULT_MS = 4000;

// Puts the buttons in `bar`. `game` has:
//   advance()  to take one step
//   isOver()   whether the result is shown
//   pace()     the milliseconds that the present step is shown for, at normal speed
//   goOn()     to leave a result for whatever comes next. It returns whether anything does
//   restart()  to go back to the start of the game
function makePlayback(bar, game) {
  let timer = null;

  const toggler = button("play", toggle, "Play");
  const speeds = element("select", "speed");
  speeds.setAttribute("aria-label", "Speed");
  for (const speed of SPEEDS) speeds.add(new Option(`${speed}×`, speed, false, speed === 1));
  speeds.addEventListener("change", () => timer !== null && wait());
  bar.append(toggler, speeds, button("fill", toggleFullScreen, "Full screen"));

  function wait() {
    clearTimeout(timer);
    timer = setTimeout(tick, game.isOver() ? PAUSE_AT_RESULT_MS : game.pace() / speeds.value);
  }

  function tick() {
    if (!game.isOver()) game.advance();
    else if (!game.goOn()) return pause();
    wait();
  }

  function show(isPlaying) {
    toggler.textContent = isPlaying ? "Pause" : "Play";
    // A screen reader cannot keep up with a game that plays by itself.
    document.getElementById("story").setAttribute("aria-live", isPlaying ? "off" : "polite");
  }

  function play() {
    if (game.isOver()) game.restart();
    show(true);
    wait();
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    show(false);
  }

  function toggle() {
    if (timer === null) play();
    else pause();
  }

  function playAt(speed) {
    if (SPEEDS.includes(speed)) speeds.value = speed;
    play();
  }

  return { playAt, pause, toggle };
}
