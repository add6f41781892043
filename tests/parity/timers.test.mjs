import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode } from "./support/compare.mjs";
import { execute, valueOf } from "./support/daemon.mjs";

sameAsNode("microtasks run between callbacks, and immediates before the next timers", async () => {
  const order = [];
  await new Promise((done) =>
    setTimeout(() => {
      setTimeout(() => done(order.push("timeout")), 0);
      setImmediate(() => {
        order.push("immediate 1");
        queueMicrotask(() => order.push("its microtask"));
        for (const end = Date.now() + 3; Date.now() < end;);
        setImmediate(() => order.push("immediate of the next turn"));
      });
      setImmediate(() => order.push("immediate 2"));
      Promise.resolve().then(() => order.push("promise 1"));
      queueMicrotask(() => order.push("microtask"));
      Promise.resolve().then(() => order.push("promise 2"));
    }),
  );
  await new Promise(setImmediate);
  return order;
});

sameAsNode("a delay that is missing or out of range is one millisecond", async () => {
  const order = [];
  [1, 0, undefined, -5, NaN, "1", 2 ** 31, Infinity, 1.9].forEach((delay, index) =>
    setTimeout(() => order.push(index), delay),
  );
  await new Promise((done) => setTimeout(done, 5));
  return order;
});

sameAsNode("timers take arguments, repeat, and are cleared by handle or by number", async () => {
  const seen = [];
  clearTimeout(setTimeout(() => seen.push("cleared")));
  clearInterval(+setTimeout(() => seen.push("cleared by number")));
  clearImmediate(setImmediate(() => seen.push("cleared immediate")));
  setTimeout(() => seen.push("closed"))
    .close()
    .refresh();
  for (const nothing of [undefined, null, {}, "x", 12345]) clearTimeout(nothing);
  seen.push(await new Promise((done) => setTimeout((...values) => done(values), 1, "a", 2)));
  seen.push(await new Promise((done) => setImmediate(done, "b")));
  await new Promise((done) => {
    let rounds = 0;
    const interval = setInterval(function () {
      seen.push(this === interval);
      if (++rounds === 3) done(clearInterval(interval));
    }, 1);
  });
  await new Promise((done) => {
    let rounds = 0;
    const timer = setTimeout(() => (seen.push(++rounds) && rounds < 2 ? timer.refresh() : setTimeout(done, 5)));
    seen.push(timer.unref().hasRef(), timer.ref().hasRef());
  });
  return seen;
});

sameAsNode("a callback that is no function is refused", () =>
  [setTimeout, setInterval, setImmediate, queueMicrotask].flatMap((set) => [attempt(() => set("code")), attempt(set)]),
);

test("many timers fire in order of their deadlines, except those that were cleared", async () => {
  const { fired, bounds } = await valueOf(async () => {
    const fired = [];
    const bounds = [];
    const timers = Array.from({ length: 600 }, (_, index) => {
      const delay = 1 + ((index * 37) % 50);
      const earliest = performance.now() + delay;
      const timer = setTimeout(() => fired.push(index), delay);
      bounds.push({ earliest, latest: performance.now() + delay });
      return timer;
    });
    timers.filter((_, index) => index % 3 === 0).forEach(clearTimeout);
    await new Promise((done) => setTimeout(done, 51));
    return { fired, bounds };
  });
  assert.deepEqual(
    fired.toSorted((a, b) => a - b),
    [...bounds.keys()].filter((index) => index % 3 !== 0),
  );
  assert.ok(fired.slice(1).every((index, at) => bounds[fired[at]].earliest <= bounds[index].latest));
});

test("a cleared timer holds no memory", async () => {
  const churn = () => {
    for (let round = 0; round < 200; round++) clearTimeout(+setTimeout(() => {}, 1e6, new Array(100_000).fill(0)));
    return "done";
  };
  assert.equal(await valueOf(churn, { limits: { memoryMb: 32 } }), "done");
});

for (const [place, code] of Object.entries({
  "a timer": "setTimeout(fail)",
  "an immediate": "setImmediate(fail)",
  "a microtask": "queueMicrotask(fail)",
  "an event listener": "AbortSignal.timeout(1).addEventListener('abort', fail)",
})) {
  test(`an exception in ${place} fails the job`, async () => {
    const { error } = await execute(`() => { const fail = () => { throw new Error("boom"); }; ${code};
      return new Promise((done) => setTimeout(done, 20_000)); }`);
    assert.deepEqual([error?.code, error?.message], ["RUNTIME", "boom"]);
  });
}

test("performance.now counts from the start of the job", async () => {
  const before = Date.now();
  const { origin, elapsed } = await valueOf(async () => {
    await new Promise((done) => setTimeout(done, 20));
    return { origin: performance.timeOrigin, elapsed: performance.now() };
  });
  assert.ok(origin >= before && elapsed >= 20 && elapsed <= Date.now() - before + 1, `${origin - before}, ${elapsed}`);
});
