// Node loads this before a line bot. It adds the three functions that CodinGame gives its bots.
const fs = require("fs");

const chunk = Buffer.alloc(65536);
let unread = Buffer.alloc(0);

/** The next line of standard input, without its newline. */
globalThis.readline = () => {
  while (!unread.includes("\n")) {
    const size = fs.readSync(0, chunk);
    if (size === 0) process.exit();
    unread = Buffer.concat([unread, chunk.subarray(0, size)]);
  }
  const end = unread.indexOf("\n");
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return line;
};
globalThis.print = (...values) => console.log(...values);
globalThis.printErr = (...values) => console.error(...values);
