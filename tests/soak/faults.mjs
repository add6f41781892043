// What goes wrong around the jobs.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

// Any sooner is a crash loop, for which the daemon rightly turns jobs away.
const TEMPLATE_FAULT_GAP_MS = 5000;

export const WEIGHTS = {
  killWorker: 30,
  stopWorker: 6,
  harmTemplate: 10,
  vanish: 10,
  stall: 1,
  reload: 5,
  restart: 0.3,
};

/** Signals `pid` only while it is still the daemon's child. */
function signalChild({ status }, pid, signal) {
  try {
    const parent = Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[1]);
    return parent === status.pid && process.kill(pid, signal);
  } catch {
    return false;
  }
}

async function signalWorker({ daemon, ledger, random }, signal) {
  const { workers } = await daemon.client.call("status");
  const living = workers.filter(({ state }) => state !== "ending" && state !== "starting");
  const worker = living[random.below(living.length)];
  if (!worker || !signalChild(daemon, worker.pid, signal)) return;
  // Any of them may have got a job since it was listed.
  ledger.allowFor(signal);
  // The supervisor kills a worker that is stopped while warm.
  if (signal === "SIGSTOP") ledger.allowFor("SIGKILL");
}

async function sendAndForget({ socket }, code, count) {
  const client = connect(socket).on("error", () => {});
  await once(client, "connect");
  client.pause();
  for (let id = 0; id < count; id++) {
    client.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, method: "execute", params: { code, tenant: "rude", tools: ["never"] } })}\n`,
    );
  }
  return client;
}

let templateHarmedAt = -Infinity;

export const KINDS = {
  killWorker: (scene) => signalWorker(scene, "SIGKILL"),
  stopWorker: (scene) => signalWorker(scene, "SIGSTOP"),

  async harmTemplate({ daemon, ledger, random }) {
    if (performance.now() - templateHarmedAt < TEMPLATE_FAULT_GAP_MS) return;
    templateHarmedAt = performance.now();
    const [{ pid, state }] = (await daemon.client.call("status")).templates;
    if (state === "ready" && signalChild(daemon, pid, random.below(2) === 0 ? "SIGKILL" : "SIGSTOP"))
      ledger.count("templates lost");
  },

  async vanish({ daemon, random }) {
    const client = await sendAndForget(daemon, "await tools.never()", 3);
    client.write('{"jsonrpc":"2.0","id":"cut short');
    await sleep(random.below(20));
    client.destroy();
  },

  async stall({ daemon }) {
    const client = await sendAndForget(daemon, "'x'.repeat(3e5)", 100);
    await sleep(300);
    client.destroy();
  },

  async reload({ daemon, ledger }) {
    if (!(await daemon.client.call("reload")).ok) ledger.problems.push("a reload failed");
  },

  async restart({ daemon, ledger }) {
    if (!(await daemon.client.call("restart")).ok) ledger.problems.push("a restart failed");
    templateHarmedAt = performance.now();
  },
};
