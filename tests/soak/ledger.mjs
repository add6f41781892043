import { isDeepStrictEqual } from "node:util";

/**
 * Judges each outcome. A wrong value never passes. A script is never blamed wrongly. A job may be given up only
 * after a long wait, which stopped workers and crowds can cause for a few others too. It may crash only at the cost
 * of one SIGKILL that was sent while it was in flight.
 */
export class Ledger {
  jobs = 0;
  outcomes = {};
  /** How many jobs of each kind ended as they should. */
  kinds = {};
  faults = {};
  problems = [];
  brokerKilledAt = -Infinity;
  #unspentKills = [];
  #stoppedJobs = new Set();
  #delayed = 0;
  #jobIds = new Set();

  count(fault) {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  noteKill() {
    this.#unspentKills.push(performance.now());
  }

  noteStopped(jobId) {
    this.#stoppedJobs.add(jobId);
  }

  /** Whether the outcome, which also says when its job was `sentAt`, is the {value} or {code} `expected`. */
  judge(kind, outcome, expected) {
    const code = outcome.error?.code ?? "ok";
    this.jobs++;
    this.outcomes[code] = (this.outcomes[code] ?? 0) + 1;
    if (this.#jobIds.has(outcome.jobId)) this.problems.push(`a second outcome for ${outcome.jobId}`);
    this.#jobIds.add(outcome.jobId);

    if (code === (expected.code ?? "ok") && isDeepStrictEqual(outcome.value, expected.value)) {
      this.kinds[kind] = (this.kinds[kind] ?? 0) + 1;
      return true;
    }
    const isExcused =
      code === "QUEUE_TIMEOUT"
        ? this.#stoppedJobs.has(outcome.jobId) ||
          kind === "disk" ||
          kind === "crowd" ||
          this.#isOneOfFewDelayed(outcome)
        : code === "WORKER_CRASHED" && outcome.error.signal === "SIGKILL" && this.#spendKillSince(outcome.sentAt);
    // A job that is sent just after the kill can reach the broker before the supervisor hears of its death.
    const lostBroker = kind === "fetches" && code === "UNAVAILABLE" && this.brokerKilledAt > outcome.sentAt - 1000;
    if (!isExcused && !lostBroker) this.problems.push(`${kind}: ${JSON.stringify(outcome).slice(0, 400)}`);
    return false;
  }

  /** A session lost its variables between two jobs. */
  judgeReset(openedAt) {
    if (!this.#spendKillSince(openedAt)) this.problems.push("a session lost its state, and no worker was killed");
  }

  #isOneOfFewDelayed({ stats }) {
    return stats.queueMs >= 8000 && ++this.#delayed <= 25 + this.jobs / 200;
  }

  #spendKillSince(time) {
    const index = this.#unspentKills.findIndex((killedAt) => killedAt >= time);
    return index >= 0 && this.#unspentKills.splice(index, 1).length === 1;
  }
}
