import { isDeepStrictEqual } from "node:util";

/**
 * Judges each outcome. A job may go wrong only at the cost of one fault that was done to a worker and could
 * explain it, so a job that was left alone cannot fail unnoticed for long, and a wrong value never passes.
 */
export class Ledger {
  jobs = 0;
  outcomes = {};
  faults = {};
  problems = [];
  #unspent = { SIGKILL: 0, SIGSTOP: 0 };
  #jobIds = new Set();

  count(fault) {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  /** `signal` was sent to a worker that had a job or a session. */
  allowFor(signal) {
    this.#unspent[signal]++;
  }

  /** Whether the outcome is one that was `expected`: {value}, {code}, or both where either may come. */
  judge(kind, outcome, expected) {
    const code = outcome.error?.code ?? "ok";
    this.jobs++;
    this.outcomes[code] = (this.outcomes[code] ?? 0) + 1;
    if (this.#jobIds.has(outcome.jobId)) this.problems.push(`a second outcome for ${outcome.jobId}`);
    this.#jobIds.add(outcome.jobId);

    if (outcome.ok ? isDeepStrictEqual(outcome.value, expected.value) : code === expected.code) return true;
    const cause = outcome.error?.signal ?? (code === "TIMEOUT" && "SIGSTOP");
    if (!(this.#unspent[cause]-- > 0)) this.problems.push(`${kind}: ${JSON.stringify(outcome).slice(0, 400)}`);
    return false;
  }

  /** A session lost its variables between two jobs. */
  judgeReset() {
    if (this.#unspent.SIGKILL-- <= 0) this.problems.push("a session lost its state, and no worker was killed");
  }
}
