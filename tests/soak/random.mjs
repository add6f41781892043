import { createHash } from "node:crypto";

/** The same seed and name give the same choices. When each takes effect is up to the machine. */
export function seeded(seed, name) {
  let drawn = 0;
  const fraction = () => createHash("sha256").update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    below: (count) => Math.floor(fraction() * count),
    /** One key of `weights`. */
    choose(weights) {
      let left = fraction() * Object.values(weights).reduce((sum, weight) => sum + weight);
      return Object.keys(weights).find((key) => (left -= weights[key]) < 0);
    },
  };
}
