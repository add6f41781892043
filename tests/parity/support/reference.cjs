// Runs the function whose source is the first argument, in the folder that is the second, and prints its value and what it logged.

const { writeSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const { stringify } = JSON;
const logs = [];
for (const stream of ["stdout", "stderr"]) {
  process[stream].write = (text) => logs.push({ stream, text: text.slice(0, -1) });
}
globalThis.require = require;
process.chdir(process.argv[3]);

runInThisContext(process.argv[2])().then((value = null) => {
  writeSync(1, stringify({ value, logs }));
  process.exit();
});
