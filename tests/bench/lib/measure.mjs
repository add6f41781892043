import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

export const median = (values) => percentile(values, 0.5);
export const tail = (values) => percentile(values, 0.99);
export const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/**
 * Milliseconds for each of `count` jobs, one started every `intervalMs`, or back to back if that is 0.
 * No job starts after `budgetMs`.
 */
export async function latencies(job, count, intervalMs, budgetMs = Infinity) {
  const times = [];
  const deadline = performance.now() + budgetMs;
  while (times.length < count && performance.now() < deadline) {
    const start = performance.now();
    await job();
    const took = performance.now() - start;
    times.push(took);
    if (took < intervalMs) await sleep(intervalMs - took);
  }
  return times;
}

export const timeOnce = (job) => latencies(job, 1, 0);

/** Jobs a second, with each of `lanes` starting a job as soon as its last has ended. */
export async function throughput(lanes, durationMs) {
  const start = performance.now();
  let done = 0;
  await Promise.all(
    lanes.map(async (job) => {
      for (; performance.now() - start < durationMs; done++) await job();
    }),
  );
  return (done * 1000) / (performance.now() - start);
}

/**
 * Measures the contenders in turn, round after round, so that a slow spell of the machine falls on all alike.
 * A first round warms them up and is dropped. One that has spent `budgetMs` sits out the rest, and keeps its first
 * round if that was its only one. Gives each one's samples.
 */
export async function interleaved(contenders, rounds, measure, budgetMs = Infinity) {
  const entrants = Object.entries(contenders).map(([name, contender]) => ({ name, contender, turns: [], spentMs: 0 }));
  for (let round = 0; round <= rounds; round++) {
    for (const entrant of entrants.filter(({ spentMs }) => spentMs < budgetMs)) {
      const start = performance.now();
      entrant.turns.push(await measure(entrant.contender));
      entrant.spentMs += performance.now() - start;
      await sleep(50);
    }
  }
  return Object.fromEntries(entrants.map(({ name, turns }) => [name, turns.slice(turns.length > 1 ? 1 : 0).flat()]));
}

/** Applies `summary` to each contender's samples. */
export function summarize(samples, summary) {
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, summary(values)]));
}

/** A contender that gives a wrong answer must not be timed. */
export async function checkAnswers(contenders, expected) {
  for (const [name, job] of Object.entries(contenders)) deepStrictEqual(await job(), expected, `${name} is wrong`);
}
