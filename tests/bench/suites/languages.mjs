// Python and the shell, against starting the host's own interpreter with no sandbox at all.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";

const LIMITS = { timeoutMs: 60_000 };

const WORKLOADS = [
  {
    title: "Python with six standard imports",
    language: "python",
    code: "import collections, csv, datetime, json, math, re\nprint(json.dumps(math.isqrt(50)))",
    expected: "7",
    jobsInRound: 10,
    atMost: 0.2,
  },
  {
    title: "a loop in Python",
    language: "python",
    code: "def f():\n  total = 0\n  for i in range(2_000_000): total += i % 1000 * 3 % 7\n  return total\nprint(f())",
    expected: "5998000",
    jobsInRound: 1,
    atMost: 1.5,
  },
  { title: "echo in the shell", language: "shell", code: "echo hi", expected: "hi", jobsInRound: 10, atMost: 3 },
];

async function startTemplate(client, language, report) {
  const { stats } = await client.call("execute", { code: "# start", language });
  const { pid } = (await client.call("status")).templates.find(({ profile }) => profile === language);
  const privateKb = /^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  report.figures(`the template of ${language}: start`, "ms", { sandboxd: stats.queueMs });
  report.figures(`the template of ${language}: memory`, "MB", { sandboxd: privateKb / 1024 });
}

export default async function languages({ client }, report) {
  for (const language of ["python", "shell"]) await startTemplate(client, language, report);
  for (const { title, language, code, expected, jobsInRound, atMost } of WORKLOADS) {
    const program = language === "python" ? "python" : "bash";
    const native = `${program} -c`;
    const contenders = {
      async sandboxd() {
        const { value, logs } = await client.call("execute", { code, language, limits: LIMITS });
        return (value?.stdout ?? logs[0].message).trim();
      },
      [native]: async () => execFileSync(program, ["-c", code], { encoding: "utf8" }).trim(),
    };
    await checkAnswers(contenders, expected);
    const medians = summarize(await interleaved(contenders, 5, (job) => latencies(job, jobsInRound, 50)), median);
    report.figures(`${title}: median latency, one job every 50 ms`, "ms", medians);
    report.target(`${title}, against ${native}`, medians.sandboxd / medians[native], { atMost });
  }
}
