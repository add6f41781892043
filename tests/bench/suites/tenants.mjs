import { REWOUND, rewoundOn, sandboxdOn } from "../contenders/sandboxd.mjs";
import { saturate } from "./throughput.mjs";

/** Tenants that never come back must not make reuse a loss. */
export default async function tenants(daemon, report) {
  let tenant = 0;
  const rates = await saturate([sandboxdOn(daemon), rewoundOn(daemon, () => `${++tenant}`)]);
  const target = { of: REWOUND, against: "sandboxd", atLeast: 0.95 };
  report.compare("saturated throughput, one job for each tenant", "jobs/s", rates, target);
}
