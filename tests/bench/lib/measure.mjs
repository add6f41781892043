import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

export const median = (values) => percentile(values, 0.5);

/** Milliseconds for each of `count` jobs, one started every `intervalMs`, or back to back if that is 0. */
export async function latencies(job, count, intervalMs) {
  const times = [];
  for (let done = 0; done < count; done++) {
    const start = performance.now();
    await job();
    const took = performance.now() - start;
    times.push(took);
    if (took < intervalMs) await sleep(intervalMs - took);
  }
  return times;
}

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
 * A first round warms them up and is dropped. Gives each one's samples.
 */
export async function interleaved(contenders, rounds, measure) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      const measured = await measure(contender);
      if (round > 0) samples[name].push(...[measured].flat());
      await sleep(50);
    }
  }
  return samples;
}

/** Applies `summary` to each contender's samples. */
export function summarize(samples, summary) {
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, summary(values)]));
}

/** A contender that gives a wrong answer must not be timed. */
export async function checkAnswers(contenders, expected) {
  for (const [name, job] of Object.entries(contenders)) deepStrictEqual(await job(), expected, `${name} is wrong`);
}
