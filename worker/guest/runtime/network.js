// The job's open calls to the network service. globals/fetch/exchange.js makes them.

import { job } from "./job.js";

/** @typedef {ArrayBuffer | string | undefined} NetworkReply bytes; the JSON of a failure; or no memory for the bytes */
/** @typedef {{ onReply(reply: NetworkReply): void, isAwaited: boolean }} NetworkCall */

const { create } = Object;

/** @type {Record<number, NetworkCall>} */
let openCalls = create(null);
let callsMade = 0;
let awaitedCount = 0;

/** A call that only reads ahead does not keep the job running. */
export const countAwaitedCalls = () => awaitedCount;

export const network = {
  /** What a session keeps of an earlier job's request can be read no further. */
  currentJob: () => job.turn,

  /**
   * @param {number} operation a NetworkOperation
   * @param {number} request
   * @param {Uint8Array} head
   * @param {Uint8Array} body
   * @param {NetworkCall["onReply"]} onReply
   * @returns {NetworkCall | undefined} undefined in a template, which has no network
   */
  call(operation, request, head, body, onReply) {
    if (!host.callNetwork(callsMade, operation, request, head, body)) return undefined;
    return (openCalls[callsMade++] = { onReply, isAwaited: false });
  },

  /** @param {NetworkCall} call one that is open */
  await(call) {
    if (!call.isAwaited) awaitedCount++;
    call.isAwaited = true;
  },
};
host.network = network;

/** Before each job of a session. */
export function forgetNetworkCalls() {
  openCalls = create(null);
  callsMade = awaitedCount = 0;
}

/**
 * @param {number} number
 * @param {NetworkReply} reply
 */
export function settleNetworkCall(number, reply) {
  const { isAwaited, onReply } = openCalls[number];
  delete openCalls[number];
  if (isAwaited) awaitedCount--;
  onReply(reply);
}
