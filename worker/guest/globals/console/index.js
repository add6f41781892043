import { consoleMethods } from "./methods.js";

const { methods, reopen } = consoleMethods((level, text) => host.log(level, text));
export const reopenConsole = reopen;

// V8's console has the remaining methods, such as `clear` and `profile`, and they do nothing.
const console = Object.assign(Reflect.get(globalThis, "console"), methods);
host.defineLazily(console, "Console", () => host.load("consoleClass").Console);

// Outside a job this goes nowhere, and leaves the common path compiled.
for (let round = 0; round < 10; round++) {
  methods.log("text");
  reopenConsole();
}
