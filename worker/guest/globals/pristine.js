// A bundle may be loaded after a script has added to or replaced the built-in methods. Nothing here may call one
// of those, or iterate with `for...of`.

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } = Reflect;
const { hasOwn, is } = Object;

/** @typedef {{ target: object, key: PropertyKey, was?: PropertyDescriptor, next?: Change }} Change */

/**
 * @param {object} target
 * @param {PropertyKey} key
 * @returns {PropertyDescriptor | undefined} without a prototype, which could lend it a `get` or a `value`
 */
function describe(target, key) {
  const descriptor = getOwnPropertyDescriptor(target, key);
  if (descriptor) setPrototypeOf(descriptor, null);
  return descriptor;
}

/** @param {PropertyDescriptor | undefined} descriptor */
const contentOf = (descriptor) => descriptor && (hasOwn(descriptor, "value") ? descriptor.value : descriptor.get);

const TypedArray = /** @type {Function} */ (getPrototypeOf(Uint8Array));
const originals = [
  ...[Object, Array, String, Number, Function, Map, Set, WeakMap, Promise, TypedArray, Uint8Array].flatMap(
    (constructor) => [constructor, constructor.prototype],
  ),
  RegExp.prototype,
  Error.prototype,
  getPrototypeOf([].values()),
  JSON,
  Reflect,
].map((target) => {
  const keys = ownKeys(target);
  return { target, keys, descriptors: keys.map((key) => describe(target, key)) };
});

/**
 * @param {object} target
 * @param {PropertyKey} key
 * @param {PropertyDescriptor | undefined} descriptor
 */
const put = (target, key, descriptor) =>
  descriptor ? defineProperty(target, key, descriptor) : deleteProperty(target, key);

/** @returns {Change | undefined} the first of a linked list */
function undoChanges() {
  /** @type {Change | undefined} */
  let changes;
  /** @type {(target: object, key: PropertyKey, original?: PropertyDescriptor) => void} */
  const undo = (target, key, original) => {
    changes = { target, key, was: describe(target, key), next: changes };
    put(target, key, original);
  };
  for (let index = 0; index < originals.length; index++) {
    const { target, keys, descriptors } = originals[index];
    for (let at = 0; at < keys.length; at++) {
      const content = contentOf(getOwnPropertyDescriptor(target, keys[at]));
      if (!is(content, contentOf(descriptors[at]))) undo(target, keys[at], descriptors[at]);
    }
    const present = ownKeys(target);
    for (let at = 0; present.length > keys.length && at < present.length; at++) {
      if (!holds(keys, present[at])) undo(target, present[at]);
    }
  }
  return changes;
}

/**
 * @param {PropertyKey[]} keys
 * @param {PropertyKey} key
 */
function holds(keys, key) {
  for (let at = 0; at < keys.length; at++) if (keys[at] === key) return true;
  return false;
}

let isPristine = false;

/**
 * Runs `action` with the common built-ins as V8 made them, then puts the script's changes back.
 * @template T
 * @param {() => T} action
 */
export function withPristineBuiltins(action) {
  if (isPristine) return action();
  const changes = undoChanges();
  isPristine = true;
  try {
    return action();
  } finally {
    isPristine = false;
    for (let change = changes; change; change = change.next) put(change.target, change.key, change.was);
  }
}

// Compiled here, in the template, so that no worker has to.
for (let round = 0; round < 3; round++) withPristineBuiltins(() => {});
