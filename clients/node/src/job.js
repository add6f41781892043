"use strict";

/** @import { ExecuteOptions, LogEntry, Outcome } from "./index.js" */
/** @import { Client } from "./daemon/client.js" */

const { SandboxError, userError } = require("./failures.js");
const { handlersOf, namesOf } = require("./tools/handlers.js");

/** Passes events to the caller, and keeps what that throws away from the connection, which other jobs share. */
class Listener {
  #onEvent;
  #controller = new AbortController();
  /** @type {unknown} */
  #thrown;

  /** @param {(entry: LogEntry) => unknown} onEvent */
  constructor(onEvent) {
    if (typeof onEvent !== "function") throw userError("INVALID_REQUEST", "onEvent must be a function.");
    this.#onEvent = onEvent;
    this.signal = this.#controller.signal;
  }

  /** @param {LogEntry} entry */
  hear = (entry) => {
    if (this.signal.aborted) return;
    try {
      this.#onEvent(entry);
    } catch (thrown) {
      this.#thrown = thrown;
      this.#controller.abort();
    }
  };

  rethrow() {
    if (this.signal.aborted) throw this.#thrown;
  }
}

/**
 * Options that the client does not know go to the daemon, which names a wrong one and may know a new one.
 * @param {Client} client
 * @param {string} code
 * @param {unknown} data
 * @param {ExecuteOptions & { session?: string }} options
 * @returns {Promise<Outcome<any>>}
 */
async function executeJob(client, code, data, { signal, tools, approve, onEvent, ...params }) {
  let handlers;
  let names;
  let listener;
  try {
    if (typeof code !== "string") throw userError("INVALID_CODE", `The code must be a string, not ${typeof code}.`);
    if ("data" in params) throw userError("INVALID_REQUEST", "data is the second argument, not an option.");
    if (tools != null) handlers = handlersOf(tools, approve);
    if (handlers) names = namesOf(handlers, approve);
    if (onEvent != null) listener = new Listener(onEvent);
  } catch (thrown) {
    if (thrown instanceof SandboxError) return thrown.outcome;
    throw thrown;
  }
  const outcome = await client.call(
    "execute",
    { ...params, code, data, tools: names, stream: listener && true },
    {
      isRepeatable: !handlers?.size && params.session == null && params.network == null,
      signals: [signal, listener?.signal],
      tools: handlers,
      onEvent: listener?.hear,
    },
  );
  listener?.rethrow();
  return outcome;
}

exports.executeJob = executeJob;
