// QuickJS blocks its thread. A lone runner uses the caller's, which is quickest; several get a thread each.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { newRunner } from "./engine.mjs";

async function onNewThread(limits, cleanup) {
  const thread = cleanup.use(new Worker(new URL("thread.mjs", import.meta.url), { workerData: limits }));
  await once(thread, "message");
  return async (code, data) => {
    thread.postMessage({ code, data });
    const [{ value, failure }] = await once(thread, "message");
    if (failure !== undefined) throw new Error(failure);
    return value;
  };
}

export const quickjs = {
  name: "quickjs-emscripten",
  overLimit: /interrupted|out of memory/,
  open: ({ count, limits, cleanup }) =>
    Array.fromAsync({ length: count }, () => (count === 1 ? newRunner(limits) : onNewThread(limits, cleanup))),
};
