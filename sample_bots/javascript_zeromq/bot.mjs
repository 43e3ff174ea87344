// Speaks the arena's protocol over ZeroMQ. The moves are chosen in strategy.mjs.

import { decode, encode } from "@msgpack/msgpack";
import { Request } from "zeromq";
import { choose, start } from "./strategy.mjs";

function answer(message) {
  const { type, id, view, legal } = message;
  // A batch holds ordinary messages from several games. Each has a `board`, which tells them apart.
  if (type === "batch") return { type, id, answers: message.messages.map(answer) };
  if (type === "start") start(message);
  if (type !== "act") return { type: "ready", id };
  try {
    return { type: "action", id, action: choose(view, legal) };
  } catch (error) {
    return { type: "error", id, message: String(error.stack ?? error) };
  }
}

const socket = new Request({ linger: 0 });
socket.connect(process.env.ARENA_ENDPOINT);
await socket.send(encode({ type: "hello", protocol: 1, features: ["batch"] }));
for await (const [frame] of socket) {
  const message = decode(frame);
  if (message.type === "quit") break;
  await socket.send(encode(answer(message)));
}
socket.close();
