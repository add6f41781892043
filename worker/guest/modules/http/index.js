// The client's half of `http` and `https`. The broker owns the connections, so options for sockets, agents and TLS
// are taken and have no effect.

import { fact } from "../node/facts.js";
import { requireFromNode } from "../node/library.js";
import { ClientRequest, validateHeaderName, validateHeaderValue } from "./client_request.js";
import { IncomingMessage } from "./incoming_message.js";
import { readArguments } from "./options.js";

const { EventEmitter } = requireFromNode("events");

/**
 * A function, since old packages extend it with `Agent.call(this)`.
 * @param {string} protocol
 */
function agentClass(protocol) {
  /**
   * @this {any}
   * @param {any} [options]
   */
  function Agent(options) {
    const agent = this instanceof Agent ? this : Object.create(Agent.prototype);
    EventEmitter.call(agent);
    const members = { protocol, defaultPort: protocol === "https:" ? 443 : 80, maxSockets: Infinity };
    const pools = { requests: {}, sockets: {}, freeSockets: {} };
    return Object.assign(agent, members, pools, { options: { ...options }, keepAlive: Boolean(options?.keepAlive) });
  }
  Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype);
  Agent.prototype.destroy = () => {};
  return Agent;
}

/** @param {string} protocol */
export function clientFor(protocol) {
  const Agent = agentClass(protocol);
  /** @param {any[]} values */
  const request = (...values) => new ClientRequest(readArguments(protocol, values));
  /** @param {any[]} values */
  const get = (...values) => request(...values).end();
  const client = { Agent, get, globalAgent: Reflect.construct(Agent, [{ keepAlive: true }]), request };
  if (protocol === "https:") return client;
  const validators = { validateHeaderName, validateHeaderValue };
  return { ...client, ...fact("http"), ...validators, ClientRequest, IncomingMessage, maxHeaderSize: 65536 };
}
