/** What the client sent for the job that is running. */
export const job = {
  /** Counts the jobs of a session, and is 0 outside one. */
  turn: 0,
  /** What stack traces call its code. */
  scriptName: "script.js",
  /** Its code is one function, which is called with `data`. */
  isLoneFunction: false,
  /** Its value is sent as the text that Node's REPL would print. */
  showsValue: false,
  /** Until the code first returns or awaits. */
  isInMainCode: false,
  /** @type {string[]} */
  tools: [],
  /** @type {string[]} the names in `globals` */
  globals: [],
};
