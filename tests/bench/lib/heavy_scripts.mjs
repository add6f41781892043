// Scripts that take plain Node a few hundred milliseconds. Each is sent as its source, so it uses nothing around it.

/** One hot loop of arithmetic, which V8 has to optimize while it runs. */
function longestCollatzChain() {
  let longest = 0;
  for (let start = 1; start < 300_000; start++) {
    let steps = 0;
    for (let n = start; n !== 1; n = n % 2 === 0 ? n / 2 : 3 * n + 1) steps++;
    longest = Math.max(longest, steps);
  }
  return longest;
}

/** Many short calls over strings and arrays. */
function countNearDuplicates() {
  const names = Array.from({ length: 540 }, (_, n) => `${(n * 2654435761).toString(36)} trading ${n % 97}`);
  const distance = (from, to) => {
    const costs = Array.from({ length: to.length + 1 }, (_, column) => column);
    for (let row = 0; row < from.length; row++) {
      let diagonal = costs[0]++;
      for (let column = 0; column < to.length; column++) {
        const replaced = diagonal + (from[row] === to[column] ? 0 : 1);
        diagonal = costs[column + 1];
        costs[column + 1] = Math.min(replaced, diagonal + 1, costs[column] + 1);
      }
    }
    return costs[to.length];
  };
  return names.filter((name, at) => names.slice(0, at).filter((other) => distance(name, other) < 7).length > 0).length;
}

/** Small objects that die young, beside a tree that lasts. */
function countTreeNodes() {
  const grow = (depth) => (depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) });
  const count = (tree) => (tree === null ? 0 : 1 + count(tree.left) + count(tree.right));
  const kept = grow(17);
  let total = 0;
  for (let round = 0; round < 1000; round++) total += count(grow(14));
  return total + count(kept);
}

/** Strings, records and maps that live long enough to be moved: parse, group, sort and encode. */
function summarizeOrders() {
  let length = 0;
  for (let month = 1; month <= 4; month++) {
    const lines = Array.from(
      { length: 50_000 },
      (_, id) => `${id},customer ${(id * month) % 4999},${(id * 37) % 1000}`,
    );
    const orders = lines
      .map((line) => line.split(","))
      .map(([id, customer, amount]) => ({ id: Number(id), customer, amount: Number(amount) }));
    const totals = [...Map.groupBy(orders, (order) => order.customer)].map(([customer, own]) => ({
      customer,
      total: own.reduce((sum, order) => sum + order.amount, 0),
      largest: own.toSorted((a, b) => b.amount - a.amount).slice(0, 3),
    }));
    length += JSON.stringify(totals.sort((a, b) => b.total - a.total)).length;
  }
  return length;
}

export const HEAVY_SCRIPTS = {
  "CPU-heavy: Collatz chains": longestCollatzChain,
  "CPU-heavy: edit distances": countNearDuplicates,
  "allocation-heavy: binary trees": countTreeNodes,
  "allocation-heavy: parse, group and sort": summarizeOrders,
};
