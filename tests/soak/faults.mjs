// What goes wrong around the jobs. Each kind says whether it was done.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { frame, OPCODES, request, upgrade } from "../remote/support/peer.mjs";
import { execute } from "./jobs.mjs";

// Any sooner is a crash loop, for which the daemon rightly turns jobs away.
const TEMPLATE_FAULT_GAP_MS = 5000;

export const WEIGHTS = {
  killWorker: 30,
  stopWorker: 6,
  killTemplate: 5,
  stopTemplate: 5,
  killBroker: 3,
  vanish: 10,
  stallAndVanish: 1,
  stallAndRead: 1,
  vanishRemotely: 5,
  withdrawToken: 2,
  wakeTogether: 1,
  sleepOnMemory: 1,
  holdEveryTurn: 1,
  copyLargeFiles: 0.3,
  listLargeFolders: 0.3,
  reload: 5,
  badReload: 1,
  restart: 0.3,
};

const stoppedWorkers = new Set();
let templateHarmedAt = -Infinity;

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
  if (!worker || !signalChild(daemon, worker.pid, signal)) return false;
  if (signal === "SIGKILL") ledger.noteKill();
  else stoppedWorkers.add(worker.pid);
  return true;
}

/** Until `run` has ended, tells the ledger which jobs sit on a stopped worker. They do so for seconds. */
export async function noteStoppedJobs({ daemon, ledger }, run) {
  let hasEnded = false;
  const ending = run.finally(() => (hasEnded = true));
  while (!hasEnded) {
    const stopped = [...stoppedWorkers];
    const [{ jobs }, { workers }] = await Promise.all([daemon.client.call("jobs"), daemon.client.call("status")]);
    for (const { jobId, pid } of jobs) if (stopped.includes(pid)) ledger.noteStopped(jobId);
    // Its pid will be another's.
    for (const pid of stopped) if (!workers.some((worker) => worker.pid === pid)) stoppedWorkers.delete(pid);
    await Promise.race([ending, sleep(250)]);
  }
}

async function signalTemplate({ daemon }, signal) {
  if (performance.now() - templateHarmedAt < TEMPLATE_FAULT_GAP_MS) return false;
  templateHarmedAt = performance.now();
  const [{ pid, state }] = (await daemon.client.call("status")).templates;
  return state === "ready" && signalChild(daemon, pid, signal);
}

/** A client that has sent `count` jobs, each with its id as its data, and reads nothing. */
async function sendUnread({ socket }, code, count) {
  const client = connect(socket).on("error", () => {});
  await once(client, "connect");
  client.pause();
  for (let id = 0; id < count; id++) {
    const params = { code, data: id, tenant: "rude", tools: ["never"] };
    client.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "execute", params })}\n`);
  }
  return client;
}

/** A WebSocket whose jobs wait on a tool, or have answers that lie unread. */
async function sendUnreadRemotely({ status }, token, code) {
  const { peer } = await upgrade(status.url, { authorization: `Bearer ${token}` });
  peer.socket.pause();
  for (let id = 0; id < 8; id++) peer.send(request(id, "execute", { code, tenant: "rude", tools: ["never"] }));
  return peer;
}

/** One tenant's burst of a job whose value is its data, and which is well within `limits` by itself. */
async function crowd({ daemon, ledger }, count, code, limits) {
  const run = async (_, value) =>
    ledger.judge("crowd", await execute(daemon.client, code, value, { tenant: "crowd", limits }), { value });
  await Promise.all(Array.from({ length: count }, run));
  return true;
}

/** One tenant's sessions each prepare their files and repeat `step` for a second, beside the tiny writes of the jobs. */
async function loadDisk({ daemon: { client }, ledger }, count, prepare, step) {
  const limits = { timeoutMs: 30_000, maxWriteBytes: 2 ** 34 };
  const code = `var fs = require("fs"); ${prepare}; for (const end = Date.now() + 1000; Date.now() < end; ) ${step}; data`;
  const run = async (_, value) => {
    const { session } = await client.call("session.open", { tenant: "disk", limits });
    ledger.judge("disk", await execute(client, code, value, { session }), { value });
    await client.call("session.close", { session });
  };
  await Promise.all(Array.from({ length: count }, run));
  return true;
}

const sleepFor = (ms) => `await new Promise((wake) => setTimeout(wake, ${ms}));`;
const spinFor = (ms) => `for (const end = Date.now() + ${ms}; Date.now() < end; );`;

async function reloadWith({ daemon, ledger, configFile }, settings, { ok }) {
  writeFileSync(configFile, settings);
  const result = await daemon.client.call("reload");
  if (result.ok !== ok) ledger.problems.push(`a reload of ${settings} gave ${JSON.stringify(result)}`);
  return true;
}

export const KINDS = {
  killWorker: (scene) => signalWorker(scene, "SIGKILL"),
  stopWorker: (scene) => signalWorker(scene, "SIGSTOP"),
  killTemplate: (scene) => signalTemplate(scene, "SIGKILL"),
  stopTemplate: (scene) => signalTemplate(scene, "SIGSTOP"),

  async killBroker({ daemon, ledger }) {
    if (performance.now() - ledger.brokerKilledAt < TEMPLATE_FAULT_GAP_MS) return false;
    const { pid, state } = (await daemon.client.call("status")).broker;
    ledger.brokerKilledAt = performance.now();
    return state === "ready" && signalChild(daemon, pid, "SIGKILL");
  },

  async vanish({ daemon, random }) {
    const client = await sendUnread(daemon, "await tools.never()", 3);
    client.write('{"jsonrpc":"2.0","id":"cut short');
    await sleep(random.below(20));
    client.destroy();
    return true;
  },

  async stallAndVanish({ daemon }) {
    const client = await sendUnread(daemon, "'x'.repeat(3e5)", 100);
    await sleep(300);
    client.destroy();
    return true;
  },

  async stallAndRead({ daemon, ledger }) {
    const sentAt = performance.now();
    const unanswered = new Set(Array(12).keys());
    const client = await sendUnread(daemon, "`${data} `.repeat(15e4)", unanswered.size);
    await sleep(300);
    for (const line of (await text(client.end())).split("\n").slice(0, -1)) {
      const { id, result } = JSON.parse(line);
      if (!unanswered.delete(id)) ledger.problems.push("a client that stalled got a second outcome");
      ledger.judge("stalled", { ...result, sentAt }, { value: `${id} `.repeat(15e4) });
    }
    if (unanswered.size > 0) ledger.problems.push("a client that stalled lost an outcome");
    return true;
  },

  async vanishRemotely({ daemon, random }) {
    const code = random.below(4) === 0 ? "'x'.repeat(9e5)" : "await tools.never()";
    const peer = await sendUnreadRemotely(daemon, daemon.token, code);
    const endings = [frame(OPCODES.text, "cut short").subarray(0, 9), frame(OPCODES.close), frame(3, "no such opcode")];
    peer.socket.write(endings[random.below(endings.length)]);
    await sleep(random.below(50));
    peer.socket.destroy();
    return true;
  },

  async withdrawToken(scene) {
    const { daemon, ledger, random, configFile } = scene;
    writeFileSync(`${configFile}.token`, "passing");
    await reloadWith(scene, `clients.passing.token_file = "${configFile}.token"`, { ok: true });
    const peer = await sendUnreadRemotely(daemon, "passing", "await tools.never()");
    await sleep(random.below(20));
    await reloadWith(scene, "", { ok: true });
    peer.socket.ref().resume();
    if ((await peer.closed)?.code !== 1008) ledger.problems.push("a client was not told that its token was withdrawn");
    return true;
  },

  wakeTogether: (scene) => crowd(scene, 60, `${sleepFor(200)} ${spinFor(20)} data`, { timeoutMs: 400 }),
  sleepOnMemory: (scene) => crowd(scene, 12, `${sleepFor(300)} data`, { memoryMb: 1024 }),
  holdEveryTurn: (scene) => crowd(scene, 8, `${spinFor(600)} data`, { timeoutMs: 1000 }),
  copyLargeFiles: (scene) =>
    loadDisk(scene, 4, `fs.writeFileSync("a", new Uint8Array(5e7))`, `fs.copyFileSync("a", "b")`),
  listLargeFolders: (scene) =>
    loadDisk(scene, 6, `for (let n = 0; n < 2000; n++) fs.writeFileSync("f" + n, "")`, `fs.readdirSync(".")`),

  reload(scene) {
    const { below } = scene.random;
    return reloadWith(scene, `pool.warm = ${below(9)}\npool.max_active = ${16 + below(49)}\n`, { ok: true });
  },

  badReload: (scene) => reloadWith(scene, "pool.warm = [", { ok: false }),

  async restart({ daemon, ledger, configFile }) {
    writeFileSync(configFile, "");
    if (!(await daemon.client.call("restart")).ok) ledger.problems.push("a restart failed");
    templateHarmedAt = performance.now();
    return true;
  },
};
