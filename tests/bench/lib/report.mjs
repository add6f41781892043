const figure = (value) => (value >= 100 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3));

/** Prints figures and targets as they come, and remembers whether one was missed. */
export class Report {
  missed = 0;

  figures(title, unit, values) {
    console.log(`\n${title} (${unit})`);
    for (const [name, value] of Object.entries(values)) console.log(`  ${name.padEnd(44)}${figure(value).padStart(9)}`);
  }

  /** With neither bound it is only shown. */
  target(name, value, { atMost, atLeast } = {}) {
    const isMet = !(value > atMost || value < atLeast);
    const bound = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined && `at least ${atLeast}`;
    if (!isMet) this.missed++;
    console.log(
      `  = ${name.padEnd(42)}${figure(value).padStart(9)}${bound ? `  ${isMet ? "met" : "MISSED"}: ${bound}` : ""}`,
    );
  }
}
