// Where the runtime and `process` meet. A job that never loads `process` has no observer, and pays nothing.

/**
 * @typedef {object} Observer
 * @property {() => void} begin a job starts
 * @property {() => void} beforeExit nothing is pending, and the job ends unless this adds something
 * @property {(status?: number) => number} exit the job ends; gives its status
 * @property {(event: string) => boolean} listensFor
 * @property {(event: string, ...values: unknown[]) => void} emit
 */

export const lifecycle = {
  /** @type {Record<string, string> | undefined} the job's `env` */
  env: undefined,
  /** @type {unknown} what is unread of standard input, which starts as the job's `data` */
  // A number first, or V8 would throw away the code that starts a job whenever `data` was one.
  input: 0,
  /** Logs output that waits for the end of its line. Call it before the worker sleeps or the job ends. */
  flush: () => {},
  /** The working directory. `/` is the top of the workspace. */
  directory: "/",
  /** @type {Observer | undefined} */
  observer: undefined,
  /** @type {() => void} ends the job with no value. runtime/ending.js sets it. */
  exit: () => {},
};
