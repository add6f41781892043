import { codedError } from "./errors.js";
import { defineConstants, defineInterface, isObject, onClone, toDictionary } from "./webidl.js";

/** The legacy codes from 1 on: each one's constant, and the name that has it. */
const LEGACY = `INDEX_SIZE:IndexSize DOMSTRING_SIZE HIERARCHY_REQUEST:HierarchyRequest WRONG_DOCUMENT:WrongDocument
  INVALID_CHARACTER:InvalidCharacter NO_DATA_ALLOWED NO_MODIFICATION_ALLOWED:NoModificationAllowed NOT_FOUND:NotFound
  NOT_SUPPORTED:NotSupported INUSE_ATTRIBUTE:InUseAttribute INVALID_STATE:InvalidState SYNTAX:Syntax
  INVALID_MODIFICATION:InvalidModification NAMESPACE:Namespace INVALID_ACCESS:InvalidAccess VALIDATION
  TYPE_MISMATCH:TypeMismatch SECURITY:Security NETWORK:Network ABORT:Abort URL_MISMATCH:URLMismatch
  QUOTA_EXCEEDED:QuotaExceeded TIMEOUT:Timeout INVALID_NODE_TYPE:InvalidNodeType DATA_CLONE:DataClone`
  .split(/\s+/)
  .map((row) => row.split(":"));

/** @type {WeakMap<object, { name: string, message: string }>} */
const states = new WeakMap();

/** @param {object} exception */
function stateOf(exception) {
  const state = states.get(exception);
  if (!state) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of DOMException');
  return state;
}

// Its instances are errors, but the class does not inherit from Error.
export class DOMException {
  /** @param {string | { name?: string, cause?: unknown }} [options] or just the name */
  constructor(message = "", options = "Error") {
    const text = `${message}`;
    const isName = !isObject(options);
    const exception = Object.setPrototypeOf(new Error(undefined, isName ? undefined : options), new.target.prototype);
    states.set(exception, { message: text, name: `${isName ? options : (options.name ?? "Error")}` });
    // The stack that it took is headed "Error".
    Error.captureStackTrace(exception, new.target);
    return exception;
  }

  get name() {
    return stateOf(this).name;
  }

  get message() {
    return stateOf(this).message;
  }

  get code() {
    const { name } = stateOf(this);
    return LEGACY.findIndex(([, stem]) => stem && name === `${stem}Error`) + 1;
  }
}

/** @type {(name: string, value: any) => number | null} */
function toAmount(name, value) {
  if (value === undefined) return null;
  const amount = +value;
  if (!Number.isFinite(amount)) throw new TypeError(`options.${name} must be a finite number`);
  if (amount < 0) throw new RangeError(`options.${name} must not be negative`);
  return amount;
}

export class QuotaExceededError extends DOMException {
  #quota;
  #requested;

  /** @param {{ quota?: number, requested?: number }} [options] */
  constructor(message = "", options = undefined) {
    super(message, "QuotaExceededError");
    const { quota, requested } = toDictionary("options", options);
    this.#quota = toAmount("quota", quota);
    this.#requested = toAmount("requested", requested);
    if ((this.#requested ?? Infinity) < (this.#quota ?? 0)) {
      throw new RangeError("options.requested must not be less than options.quota");
    }
  }

  get quota() {
    return this.#quota;
  }

  get requested() {
    return this.#requested;
  }
}

Object.setPrototypeOf(DOMException.prototype, Error.prototype);
defineInterface(DOMException, "DOMException");
defineInterface(QuotaExceededError, "QuotaExceededError");
defineConstants(DOMException, Object.fromEntries(LEGACY.map(([stem], index) => [`${stem}_ERR`, index + 1])));

onClone(DOMException.prototype, ({ message, name, stack }) =>
  Object.assign(new DOMException(message, name), { stack }),
);
onClone(QuotaExceededError.prototype, ({ message, quota, requested, stack }) =>
  Object.assign(new QuotaExceededError(message, { quota: quota ?? undefined, requested: requested ?? undefined }), {
    stack,
  }),
);
