// The ways in which isolated-vm's users keep jobs apart. Each copies the data in and the value out, and has a
// timeout, as a sandbox must.

import ivm from "isolated-vm";

const overLimit = /timed out|memory limit/;
const newIsolateWith = ({ memoryMb }) => new ivm.Isolate({ memoryLimit: memoryMb });
const dispose = (isolate) => isolate.isDisposed || isolate.dispose();

const closure = (code, data, { timeoutMs }) => [
  `return (${code})($0)`,
  [data],
  { arguments: { copy: true }, result: { copy: true }, timeout: timeoutMs },
];

async function runInNewContext(isolate, code, data, limits) {
  const context = await isolate.createContext();
  try {
    return await context.evalClosure(...closure(code, data, limits));
  } finally {
    context.release();
  }
}

/** Each runner reuses an isolate of its own, until the memory limit destroys it. */
export const newContext = {
  name: "isolated-vm, new context",
  overLimit,
  open: ({ count, limits, cleanup }) =>
    Array.from({ length: count }, () => {
      let isolate = newIsolateWith(limits);
      cleanup.defer(() => dispose(isolate));
      return (code, data) => {
        if (isolate.isDisposed) isolate = newIsolateWith(limits);
        return runInNewContext(isolate, code, data, limits);
      };
    }),
};

/** The same on the caller's own thread, which is quicker, but stalls the application while a script runs. */
export const blockingNewContext = {
  name: "isolated-vm, new context, blocking",
  open({ count, limits, cleanup }) {
    const isolate = cleanup.adopt(newIsolateWith(limits), dispose);
    return Array(count).fill((code, data) => {
      const context = isolate.createContextSync();
      try {
        return context.evalClosureSync(...closure(code, data, limits));
      } finally {
        context.release();
      }
    });
  },
};

export const newIsolate = {
  name: "isolated-vm, new isolate",
  overLimit,
  open: ({ count, limits }) =>
    Array(count).fill(async (code, data) => {
      const isolate = newIsolateWith(limits);
      try {
        return await runInNewContext(isolate, code, data, limits);
      } finally {
        dispose(isolate);
      }
    }),
};
