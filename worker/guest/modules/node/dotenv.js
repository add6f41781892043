// The format of `.env` files, for `util.parseEnv` and `process.loadEnvFile`.

const ASSIGNMENT = /^[ \t]*(?:export +)?([^\s#=][^\n=]*?)[ \t]*=[ \t]*(?:(["'`])([^]*?)\2|([^\n#]*))[^\n]*/gm;

/**
 * @param {string} text
 * @returns {Record<string, string>}
 */
export function parseEnv(text) {
  const assignments = [
    ...text
      .replace(/^\ufeff/, "")
      .replace(/\r\n?/g, "\n")
      .matchAll(ASSIGNMENT),
  ];
  return Object.fromEntries(
    assignments.map(([, name, quote, quoted, bare]) => [
      name,
      quote === '"' ? quoted.replaceAll("\\n", "\n") : (quoted ?? bare.trim()),
    ]),
  );
}
