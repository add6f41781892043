// The built-ins that the runtime uses, taken before any script can replace them. Once a script has run, the
// runtime calls no method through a prototype, iterates nothing, and makes its own tables without a prototype.

const { bind, call } = Function.prototype;

/** @type {(method: Function | undefined) => (self: any, ...values: any[]) => any} */
export const unbind = bind.bind(call);

/**
 * @param {object} prototype
 * @param {string} name
 */
const getter = (prototype, name) => unbind(Object.getOwnPropertyDescriptor(prototype, name)?.get);

/** @param {object} prototype */
const viewGetters = (prototype) => ({
  buffer: getter(prototype, "buffer"),
  offset: getter(prototype, "byteOffset"),
  size: getter(prototype, "byteLength"),
});

const typedArray = Object.getPrototypeOf(Uint8Array.prototype);

export const {
  BigInt,
  Error,
  Number,
  Promise,
  RangeError,
  String,
  SyntaxError,
  TypeError,
  Uint8Array: Bytes,
} = globalThis;
export const realm = globalThis;
export const { isArray } = Array;
export const { parse, stringify } = JSON;
export const { isRawJSON } = /** @type {any} */ (JSON);
export const { fromBase64 } = /** @type {any} */ (Uint8Array);
export const { getPrototypeOf, hasOwn, keys, setPrototypeOf } = Object;
export const { apply, defineProperty, deleteProperty } = Reflect;
export const arrayPrototype = Array.prototype;
export const objectPrototype = Object.prototype;

export const bigIntValue = unbind(BigInt.prototype.valueOf);
export const booleanValue = unbind(Boolean.prototype.valueOf);
export const dataViewParts = viewGetters(DataView.prototype);
export const errorText = unbind(Error.prototype.toString);
export const exec = unbind(RegExp.prototype.exec);
export const forEachOfMap = unbind(Map.prototype.forEach);
export const forEachOfSet = unbind(Set.prototype.forEach);
export const functionText = unbind(Function.prototype.toString);
export const includes = unbind(String.prototype.includes);
export const indexOf = unbind(String.prototype.indexOf);
export const isPrototypeOf = unbind(Object.prototype.isPrototypeOf);
export const join = unbind(Array.prototype.join);
export const slice = unbind(String.prototype.slice);
export const toBase64 = unbind(/** @type {any} */ (Uint8Array.prototype).toBase64);
export const typedArrayLength = getter(typedArray, "length");
export const typedArrayParts = viewGetters(typedArray);
export const weakMapGet = unbind(WeakMap.prototype.get);
export const weakMapSet = unbind(WeakMap.prototype.set);

class BareArray extends Array {}
setPrototypeOf(BareArray.prototype, null);

/**
 * An array that no setter or `toJSON` on a prototype can see.
 * @returns {any[]}
 */
export const bareArray = (length = 0) => new BareArray(length);

/**
 * As an assignment would make it, but past any setter.
 * @param {object} target
 * @param {PropertyKey} key
 * @param {unknown} value
 */
export const define = (target, key, value, enumerable = true) =>
  defineProperty(
    target,
    key,
    /** @type {PropertyDescriptor} */ ({ __proto__: null, value, enumerable, writable: true, configurable: true }),
  );
