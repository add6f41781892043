const native = host.types;
const { isView } = ArrayBuffer;

/** @type {Record<string, (value: unknown) => boolean>} */
export const types = {
  ...native,
  isAnyArrayBuffer: (value) => native.isArrayBuffer(value) || native.isSharedArrayBuffer(value),
  isArrayBufferView: isView,
  isBoxedPrimitive: (value) =>
    native.isNumberObject(value) ||
    native.isStringObject(value) ||
    native.isBooleanObject(value) ||
    native.isBigIntObject(value) ||
    native.isSymbolObject(value),
};

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);
const { get } = Reflect;
for (const kind of Object.getOwnPropertyNames(globalThis).filter((name) => /^\w+\d\w*Array$/.test(name))) {
  types[`is${kind}`] ??= (value) => get(typedArrayPrototype, Symbol.toStringTag, value) === kind;
}

/**
 * The bytes of a buffer or of a view, without a copy.
 * @param {any} source
 * @returns {Uint8Array | undefined} undefined for anything else
 */
export function bytesOf(source) {
  if (native.isUint8Array(source)) return source;
  const isBuffer = types.isAnyArrayBuffer(source);
  if (!isBuffer && !isView(source)) return undefined;
  if ((isBuffer ? source : source.buffer).detached) return new Uint8Array(0);
  return isBuffer ? new Uint8Array(source) : new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
}

/** @param {Uint8Array[]} parts */
export function joinBytes(parts) {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    // A detached part is empty, and cannot be read.
    if (part.length > 0) whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
