// The two ways in which isolated-vm's users keep jobs apart. Each copies the data in and the value out, and
// has a timeout, as a sandbox must.

import ivm from "isolated-vm";

const OPTIONS = { arguments: { copy: true }, result: { copy: true }, timeout: 30_000 };
const MEMORY = { memoryLimit: 128 };

const asBody = (code) => `return (${code})($0)`;

async function runInNewContext(isolate, code, data) {
  const context = await isolate.createContext();
  try {
    return await context.evalClosure(asBody(code), [data], OPTIONS);
  } finally {
    context.release();
  }
}

/** A new context for each job, in an isolate that is reused. */
export function newContextRunner(memory = MEMORY) {
  const isolate = new ivm.Isolate(memory);
  return (code, data) => runInNewContext(isolate, code, data);
}

/** The same on the caller's own thread, which is quicker, but stalls the application while a script runs. */
export function blockingNewContextRunner() {
  const isolate = new ivm.Isolate(MEMORY);
  return (code, data) => {
    const context = isolate.createContextSync();
    try {
      return context.evalClosureSync(asBody(code), [data], OPTIONS);
    } finally {
      context.release();
    }
  };
}

export async function runInNewIsolate(code, data) {
  const isolate = new ivm.Isolate(MEMORY);
  try {
    return await runInNewContext(isolate, code, data);
  } finally {
    isolate.dispose();
  }
}
