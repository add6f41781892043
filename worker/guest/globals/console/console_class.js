import * as Level from "tables:EntryLevel";
import { codedError } from "../errors.js";
import { consoleMethods } from "./methods.js";

/** A console that writes to streams. */
export class Console {
  /**
   * @param {any} first `stdout`, or an object with both streams
   * @param {any} [second]
   */
  constructor(first, second) {
    const { stdout, stderr = stdout } = first?.write || !first ? { stdout: first, stderr: second } : first;
    for (const [name, stream] of Object.entries({ stdout, stderr })) {
      if (typeof stream?.write === "function") continue;
      throw codedError(
        TypeError,
        "ERR_CONSOLE_WRITABLE_STREAM",
        `Console expects a writable stream instance for ${name}`,
      );
    }
    const { methods } = consoleMethods((level, text) => {
      (level === Level.warn || level === Level.error ? stderr : stdout).write(`${text}\n`);
      return true;
    });
    Object.assign(this, methods);
  }
}
