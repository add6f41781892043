import { domError } from "./errors.js";
import { types } from "./types.js";
import { checkArguments, cloneInstance, toDictionary, toObject, toSequence, transferFor } from "./webidl.js";

const { clone } = host;

/** @param {string} message */
const refusal = (message) => domError(message, "DataCloneError");

/** @param {any} item */
function transferOf(item) {
  if (!types.isArrayBuffer(item)) return transferFor(item);
  if (item.detached) throw refusal("Cannot transfer a detached ArrayBuffer.");
  return () => item.transfer(0);
}

/**
 * @template T
 * @param {T} value
 * @param {object[]} items to transfer
 * @returns {[copy: T, moved: unknown[]]} `moved` holds what took the place of each item
 */
export function cloneWithTransfer(value, items) {
  const transfers = new Map(items.map((item) => [item, transferOf(item)]));
  if ([...transfers.values()].includes(undefined)) throw refusal("Found invalid object in transferList.");
  if (transfers.size < items.length) throw refusal(`Transfer list contains duplicate ${duplicateIn(items)}`);

  /** @type {Map<object, unknown>} */
  const moved = new Map();
  /** @param {object} item */
  const move = (item) => moved.get(item) ?? moved.set(item, transfers.get(item)?.()).get(item);
  const copy = clone(refusal, value, (instance) =>
    transfers.has(instance) ? move(instance) : cloneInstance(instance),
  );
  return [copy, items.map(move)];
}

/** @param {object[]} items */
const duplicateIn = (items) => host.constructorName(Object(items.find((item, at) => items.indexOf(item) < at)));

/**
 * @template T
 * @param {T} value
 * @param {{ transfer?: Iterable<object> }} [options]
 */
export function structuredClone(value, options = undefined) {
  checkArguments(arguments.length, "value");
  const { transfer } = toDictionary("options", options);
  if (transfer === undefined) return clone(refusal, value, cloneInstance);
  return cloneWithTransfer(value, toTransferList(transfer))[0];
}

/** @param {unknown} value */
export const toTransferList = (value) => toSequence("transfer", value, (item) => toObject("transfer", item));
