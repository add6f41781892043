/** @param {unknown} value */
const show = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

// In the order of EntryLevel in ipc/frames.h.
["log", "info", "warn", "error", "debug"].forEach((name, level) => {
  /** @param {unknown[]} values */
  const write = (...values) => void host.log(level, values.map(show).join(" "));
  Object.assign(console, { [name]: write });
});
