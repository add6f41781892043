"use strict";

/** @import * as api from "./index.js" */
/** @import { Client } from "./daemon/client.js" */
/** @typedef {{ session: string, tenant: string | undefined }} SessionName */

const { orThrow } = require("./failures.js");
const { executeJob } = require("./job.js");

/**
 * @param {Client} client
 * @param {SessionName} name
 * @returns {api.SessionFiles}
 */
function filesOf(client, { session, tenant }) {
  /** @type {(method: string, params: object) => Promise<any>} */
  const look = (method, params) => client.ask(method, { tenant, ...params, session }, { isRepeatable: true });
  /** @type {typeof look} */
  const change = (method, params) => client.ask(method, { tenant, ...params, session }, { isRepeatable: false });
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
  #name;
  /** @type {Promise<unknown> | undefined} */
  #closed;

  /**
   * @param {Client} client
   * @param {string} id
   * @param {string} [tenant] which it must belong to
   */
  constructor(client, id, tenant) {
    this.#client = client;
    this.#name = { session: id, tenant };
    this.id = id;
    this.file = filesOf(client, this.#name);
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.JobOptions} [options]
   */
  execute(code, data, options) {
    return executeJob(this.#client, code, data, { tenant: this.#name.tenant, ...options, session: this.id });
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
    await (this.#closed ??= this.#client.call("session.close", this.#name, { isRepeatable: true, signals: [] }));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

exports.Session = Session;
