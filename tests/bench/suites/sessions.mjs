import { newContext } from "../contenders/isolated_vm.mjs";
import { sessionsOn } from "../contenders/sandboxd.mjs";
import { saturate } from "./throughput.mjs";

export default async function sessions(daemon, report) {
  const rates = await saturate([sessionsOn(daemon), newContext]);
  report.compare("saturated throughput in sessions", "jobs/s", rates, { against: newContext.name, atLeast: 5 });
}
