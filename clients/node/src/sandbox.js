"use strict";

/** @import * as api from "./index.js" */
/** @typedef {(session: api.Session) => unknown} Scope */

const { Client } = require("./daemon/client.js");
const { refuseUnknown } = require("./daemon/options.js");
const { orThrow } = require("./failures.js");
const { executeJob } = require("./job.js");
const { Session } = require("./session.js");

/** @implements {api.Sandbox} */
class Sandbox {
  #client;
  #defaults;

  /** @param {api.SandboxOptions} [options] */
  constructor({ limits, profile, tenant, ...connection } = {}) {
    this.#defaults = { limits, profile, tenant };
    refuseUnknown(connection, Object.keys(this.#defaults));
    this.#client = new Client(connection);
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.ExecuteOptions} [options]
   */
  execute(code, data, options) {
    return executeJob(this.#client, code, data, this.#withDefaults(options));
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.ExecuteOptions} [options]
   */
  async run(code, data, options) {
    return orThrow(await this.execute(code, data, options)).value;
  }

  /**
   * @param {api.SessionOptions | Scope} [options]
   * @param {Scope} [scope]
   * @returns {Promise<any>}
   */
  async session(options, scope) {
    if (typeof options === "function") return this.session({}, options);
    const opened = await this.#client.ask("session.open", { ...this.#withDefaults(options) }, { isRepeatable: false });
    const session = new Session(this.#client, opened.session);
    if (!scope) return session;
    try {
      return await scope(session);
    } finally {
      await session.close();
    }
  }

  /** @param {api.CallOptions & { profile?: string }} [options] */
  describe(options) {
    const profile = options?.profile ?? this.#defaults.profile;
    return this.#client.ask("describe", { ...options, profile, limits: this.#defaults.limits }, { isRepeatable: true });
  }

  /** @param {api.CallOptions} [options] */
  status(options) {
    return this.#client.ask("status", { ...options }, { isRepeatable: true });
  }

  close() {
    return this.#client.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  /**
   * What is undefined counts as not given, so that it never lifts a default limit.
   * @param {api.Terms} [options]
   * @returns {api.Terms}
   */
  #withDefaults(options) {
    const { limits, profile, tenant } = this.#defaults;
    const given = options?.limits ?? {};
    const named = Object.entries(given).filter(([, value]) => value != null);
    return {
      ...options,
      limits: typeof given === "object" ? { ...limits, ...Object.fromEntries(named) } : given,
      profile: options?.profile ?? profile,
      tenant: options?.tenant ?? tenant,
    };
  }
}

exports.Sandbox = Sandbox;
