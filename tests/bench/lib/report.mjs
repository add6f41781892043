export const figure = (value) =>
  value >= 99.95 ? Math.round(value).toLocaleString("en-US") : Number(value).toPrecision(3);

const listed = (values, unit) =>
  Object.entries(values)
    .map(([name, value]) => `${name}: ${figure(value)} ${unit}`)
    .join("; ");

/** Collects a run's results, and shows each on stderr as it comes. */
export class Report {
  comparisons = [];
  others = [];
  targets = [];
  notes = [];

  /** A figure for each contender. Each of `targets` bounds the ratio `of` one, sandboxd unless named, `against` another. */
  compare(title, unit, values, ...targets) {
    const best = (unit === "jobs/s" ? Math.max : Math.min)(...Object.values(values));
    this.comparisons.push({ title, unit, values, best });
    console.error(`${title}\n  ${listed(values, unit)}`);
    for (const { of = "sandboxd", against, ...bounds } of targets) {
      this.target(`${title}${of.replace("sandboxd", "")}, against ${against}`, values[of] / values[against], bounds);
    }
  }

  /** Figures that are no column's. */
  figures(title, unit, values) {
    const text = listed(values, unit);
    this.others.push({ title, text });
    console.error(`${title}\n  ${text}`);
  }

  /** With neither bound it is only shown. A value that is not a number misses. */
  target(title, value, { atMost, atLeast } = {}) {
    const bound = atMost !== undefined ? `${atMost} or less` : atLeast !== undefined ? `${atLeast} or more` : "";
    const verdict = bound && (value <= atMost || value >= atLeast ? "met" : "missed");
    this.targets.push({ title, value, bound, verdict });
    console.error(`  = ${title}: ${figure(value)}${bound && ` (${bound}: ${verdict})`}`);
  }

  note(text) {
    this.notes.push(text);
  }

  get hasMiss() {
    return this.targets.some(({ verdict }) => verdict === "missed");
  }
}
