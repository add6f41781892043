// A workload's `code` gives a function's source. It differs each time, as a model's does, so that no compilation
// cache serves it.

let serial = 0;

/** A trivial job. */
export const filter = {
  code: () => `(data) => data.filter((row${++serial}) => row${serial}.risk > 90)`,
  data: [
    { name: "A", risk: 95 },
    { name: "B", risk: 30 },
  ],
  expected: [{ name: "A", risk: 95 }],
};

/** The right value is what the function gives here, in no sandbox. */
export const workloadOf = (script, data = null) => ({
  code: () => `(${script} /* ${++serial} */)`,
  data,
  expected: script(data),
});

function filterAndGroup(rows) {
  const totals = {};
  for (const row of rows.filter((row) => row.amount > 500)) totals[row.region] = (totals[row.region] ?? 0) + row.amount;
  return totals;
}

/** Filters and groups so much JSON. */
export function grouping(megabytes) {
  const row = (id) => ({
    id,
    name: `customer ${id}`,
    region: `region ${id % 17}`,
    amount: (id * 37) % 1000,
    active: id % 3 > 0,
  });
  const length = Math.round((megabytes * 1e6) / JSON.stringify(row(100_000)).length);
  return workloadOf(
    filterAndGroup,
    Array.from({ length }, (_, id) => row(id)),
  );
}

/** Limits that large data fits in. */
export const ROOMY = { memoryMb: 512, timeoutMs: 60_000 };

/** Makes a job of a runner. It throws on a wrong value, which must not be timed. */
export function checked(name, run, { code, data, expected }) {
  const right = JSON.stringify(expected);
  return async () => {
    const given = JSON.stringify(await run(code(), data));
    if (given !== right) throw new Error(`${name} gave ${given} in place of ${right}`);
  };
}
