import * as Level from "tables:EntryLevel";
import { inspect } from "../globals/inspect.js";
import { String } from "./intrinsics.js";

/** @param {string} message */
export const warn = (message) => void host.log(Level.warn, message);

/**
 * Text for any value, whatever its getters and traps do.
 * @param {unknown} value
 */
export function show(value) {
  if (typeof value === "string") return value;
  try {
    return String(inspect(value));
  } catch {
    return `[${typeof value} that cannot be shown]`;
  }
}

/**
 * @param {unknown} kind
 * @param {unknown} [message]
 */
export function reportStatus(kind, message = "") {
  host.log(Level.status, show(message), show(kind));
}
