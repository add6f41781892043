// What `Error.prepareStackTrace` is given. V8's own call sites would lead to each frame's function and `this`, and
// their lines are those of the translated code.

const FACTS = `getColumnNumber getEvalOrigin getFileName getFunctionName getLineNumber getMethodName getPromiseIndex
  getScriptNameOrSourceURL getTypeName isAsync isConstructor isEval isNative isPromiseAll isToplevel`.split(/\s+/);

class CallSite {
  /** @type {Record<string, any>} */
  #facts = Object.create(null);

  static {
    for (const name of FACTS) {
      /** @this {CallSite} */
      const value = function () {
        return this.#facts[name];
      };
      Object.defineProperty(this.prototype, name, { value, writable: true, configurable: true });
    }
  }

  /** @param {any} frame V8's */
  constructor(frame) {
    const facts = this.#facts;
    for (let index = 0; index < FACTS.length; index++) facts[FACTS[index]] = frame[FACTS[index]]();
    const place = host.code.find([facts.getFileName, frame.getPosition()]);
    if (!place) return;
    facts.getLineNumber = place.line;
    facts.getColumnNumber = place.column;
    facts.getFileName = facts.getScriptNameOrSourceURL = `/${facts.getFileName}`;
  }

  // As for strict code in Node.
  getThis() {}
  getFunction() {}

  toString() {
    const { getColumnNumber, getFileName, getFunctionName, getLineNumber } = this.#facts;
    const where = getFileName ? `${getFileName}:${getLineNumber}:${getColumnNumber}` : "<anonymous>";
    return getFunctionName ? `${getFunctionName} (${where})` : where;
  }
}

/** @param {unknown[]} frames */
export function copy(frames) {
  // In place, since to add to an array could call a setter on its prototype.
  for (let index = 0; index < frames.length; index++) frames[index] = new CallSite(frames[index]);
  return frames;
}

const { captureStackTrace } = Error;

/**
 * For `util.getCallSites`, which must be its caller.
 * @param {number} count
 */
export function getCallSites(count) {
  const { prepareStackTrace, stackTraceLimit } = /** @type {any} */ (Error);
  Object.assign(Error, {
    prepareStackTrace: (/** @type {unknown[]} */ ...values) => values[1],
    stackTraceLimit: count + 1,
  });
  const holder = { stack: /** @type {any[]} */ ([]) };
  try {
    captureStackTrace(holder, getCallSites);
    return holder.stack.slice(1).map((site) => ({
      __proto__: null,
      functionName: site.getFunctionName() ?? "",
      scriptId: "0",
      scriptName: site.getFileName() ?? "",
      lineNumber: site.getLineNumber(),
      columnNumber: site.getColumnNumber(),
      column: site.getColumnNumber(),
    }));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
