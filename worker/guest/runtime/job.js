/** What the client sent for the job that is running. */
export const job = {
  /** What stack traces call its code. */
  scriptName: "script.js",
  /** @type {string[]} */
  tools: [],
  /** @type {string[]} the names in `globals` */
  globals: [],
};
