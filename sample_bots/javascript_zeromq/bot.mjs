// Speaks the arena's protocol over ZeroMQ. The moves are chosen in strategy.mjs.

import { decode, encode } from "@msgpack/msgpack";
import { Request } from "zeromq";
import { choose, start } from "./strategy.mjs";

function answer(message) {
  const { type, id, view, legal } = message;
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
await socket.send(encode({ type: "hello", protocol: 1 }));
for await (const [frame] of socket) {
  const message = decode(frame);
  if (message.type === "quit") break;
  await socket.send(encode(answer(message)));
}
socket.close();
