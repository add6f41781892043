// Scripts whose own work takes the time. Each is sent as its source, so it uses nothing around it.

/** One hot loop of arithmetic, which V8 has to optimize while it runs. */
function longestCollatzChain(starts) {
  let longest = 0;
  for (let start = 1; start < starts; start++) {
    let steps = 0;
    for (let n = start; n !== 1; n = n % 2 === 0 ? n / 2 : 3 * n + 1) steps++;
    longest = Math.max(longest, steps);
  }
  return longest;
}

/** Many short calls over strings and arrays. */
function countNearDuplicates(length) {
  const names = Array.from({ length }, (_, n) => `${(n * 2654435761).toString(36)} trading ${n % 97}`);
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
function countTreeNodes(rounds) {
  const grow = (depth) => (depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) });
  const count = (tree) => (tree === null ? 0 : 1 + count(tree.left) + count(tree.right));
  const kept = grow(rounds < 1000 ? 14 : 17);
  let total = 0;
  for (let round = 0; round < rounds; round++) total += count(grow(14));
  return total + count(kept);
}

/** Strings, records and maps that live long enough to be moved: parse, group, sort and encode. */
function summarizeOrders(rows) {
  let length = 0;
  for (let month = 1; month <= 4; month++) {
    const lines = Array.from({ length: rows }, (_, id) => `${id},customer ${(id * month) % 4999},${(id * 37) % 1000}`);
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

/** A function that V8 should optimize after its first calls: it scatters a generator's numbers over its memory. */
export function scatterInWasm(calls) {
  const sized = (...bytes) => [bytes.length, ...bytes];
  const step = "2001 41cd9b04 6c 4101 6a 2201 4110 76 2001 4110 76 2d0000 2000 6a 3a0000";
  const body = `01017f 2000 2101 0340 ${step} 2000 4101 6b 2200 0d00 0b 2001 4100 280200 6a 0b`;
  const head = "0061736d01000000 0106 0160017f017f 0302 0100 0503 010001 0705 0101660000 0a";
  const bytesOf = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  const bytes = new Uint8Array([...bytesOf(head), ...sized(1, ...sized(...bytesOf(body)))]);
  const { f } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  let result = 0;
  for (let call = 0; call < calls; call++) result ^= f(20_000 + call);
  return result;
}

/** Each script with two sizes, which it gets as its data: the heavy one, and one for about 20 ms. */
export const HEAVY_SCRIPTS = {
  "CPU-heavy: Collatz chains": [longestCollatzChain, 300_000, 25_000],
  "CPU-heavy: edit distances": [countNearDuplicates, 540, 90],
  "allocation-heavy: binary trees": [countTreeNodes, 1000, 40],
  "allocation-heavy: parse, group and sort": [summarizeOrders, 50_000, 2500],
};
