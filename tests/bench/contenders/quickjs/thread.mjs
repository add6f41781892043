import { parentPort, workerData } from "node:worker_threads";
import { newRunner } from "./engine.mjs";

const run = await newRunner(workerData);
parentPort.on("message", ({ code, data }) => {
  try {
    parentPort.postMessage({ value: run(code, data) });
  } catch (error) {
    parentPort.postMessage({ failure: error.message });
  }
});
parentPort.postMessage("ready");
