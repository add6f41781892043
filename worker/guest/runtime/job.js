/** What the client sent for the job that is running. */
export const job = {
  /** @type {string[]} */
  tools: [],
  /** @type {string[]} the names in `globals` */
  globals: [],
};
