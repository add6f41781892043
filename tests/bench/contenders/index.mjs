// A contender has a `name`, and `open({count, limits, cleanup})` gives `count` runners, which can work at once.
// A runner takes a function's source and its data, and gives the value. `overLimit` matches the error of a job that
// a limit ended; a contender without it cannot end one.

import { checked } from "../lib/workloads.mjs";
import { deno } from "./deno/index.mjs";
import { newContext, newIsolate } from "./isolated_vm.mjs";
import { quickjs } from "./quickjs/index.mjs";
import { sandboxdOn } from "./sandboxd.mjs";
import { workerd } from "./workerd/index.mjs";

/** sandboxd's defaults, which the others get too. */
const LIMITS = { timeoutMs: 5000, memoryMb: 128 };

export const everyContender = (daemon) => [sandboxdOn(daemon), newContext, newIsolate, workerd, quickjs, deno];

/** Opens contenders, and ends all that they started when it is disposed of. */
export class Arena extends AsyncDisposableStack {
  async runners(contender, { count = 1, limits, tenant } = {}) {
    return contender.open({ count, limits: { ...LIMITS, ...limits }, tenant, cleanup: this });
  }

  /** For each contender's name, `count` functions that run the workload and check its value. */
  async lanes(contenders, workload, options) {
    const lanes = {};
    for (const contender of contenders) {
      const runners = await this.runners(contender, options);
      lanes[contender.name] = runners.map((run) => checked(contender.name, run, workload));
    }
    return lanes;
  }

  /** The same for one client. */
  async jobs(contenders, workload, limits) {
    const lanes = await this.lanes(contenders, workload, { limits });
    return Object.fromEntries(Object.entries(lanes).map(([name, [job]]) => [name, job]));
  }
}
