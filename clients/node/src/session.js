"use strict";

/** @import * as api from "./index.js" */
/** @import { Client } from "./daemon/client.js" */

const { orThrow } = require("./failures.js");
const { executeJob } = require("./job.js");

/**
 * @param {Client} client
 * @param {string} session
 * @returns {api.SessionFiles}
 */
function filesOf(client, session) {
  /** @type {(method: string, params: object) => Promise<any>} */
  const look = (method, params) => client.ask(method, { ...params, session }, { isRepeatable: true });
  /** @type {typeof look} */
  const change = (method, params) => client.ask(method, { ...params, session }, { isRepeatable: false });
  return {
    write: async (path, content, options) => (await change("file.write", { ...options, path, content })).size,
    read: async (path, options) => (await look("file.read", { ...options, path })).content,
    list: async (path, options) => (await look("file.list", { ...options, path })).entries,
    delete: async (path, options) => (await change("file.delete", { ...options, path })).deleted,
  };
}

/** @implements {api.Session} */
class Session {
  #client;
  /** @type {Promise<unknown> | undefined} */
  #closed;

  /**
   * @param {Client} client
   * @param {string} id
   */
  constructor(client, id) {
    this.#client = client;
    this.id = id;
    this.file = filesOf(client, id);
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.JobOptions} [options]
   */
  execute(code, data, options) {
    return executeJob(this.#client, code, data, { ...options, session: this.id });
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.JobOptions} [options]
   */
  async run(code, data, options) {
    return orThrow(await this.execute(code, data, options)).value;
  }

  // A failure here would hide the result or the error of the scope that is ending, and the session expires anyway.
  async close() {
    await (this.#closed ??= this.#client.call(
      "session.close",
      { session: this.id },
      { isRepeatable: true, signals: [] },
    ));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

exports.Session = Session;
