// Node's Blob and web streams say how they are cloned or transferred through these symbols.

import { onClone, onTransfer, refuseClones } from "../../globals/webidl.js";
import { requireFromNode } from "./library.js";

export const kClone = Symbol();
export const kDeserialize = Symbol();
export const kTransfer = Symbol();
export const kTransferList = Symbol();

/** @returns {typeof import("../../globals/structured_clone.js")} */
const cloning = () => host.load("structuredClone");

/** @param {unknown} value */
export const structuredClone = (value) => cloning().structuredClone(value);

/** @param {{ data: unknown, deserializeInfo: string }} parcel */
function rebuild({ data, deserializeInfo }) {
  const [id, name] = deserializeInfo.split(":");
  const copy = new (requireFromNode(id)[name])();
  copy[kDeserialize](data);
  return copy;
}

/** @param {any} original */
const copy = (original) => rebuild(original[kClone]());

/** @param {any} original */
function move(original) {
  const inner = original[kTransferList]();
  const { data, deserializeInfo } = original[kTransfer]();
  return rebuild({ data: cloning().cloneWithTransfer(data, inner)[0], deserializeInfo });
}

/** @type {(object: object, isCloneable: boolean, isTransferable: boolean) => void} */
export function markTransferMode(object, isCloneable, isTransferable) {
  if (isCloneable) onClone(object, copy);
  else refuseClones(object);
  if (isTransferable) onTransfer(object, move);
}
