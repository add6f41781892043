const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const HOST = String.raw`(?:(?:${OCTET}\.){3}${OCTET}|(?:[a-z\d-]+\.)*[a-z][a-z\d-]*)`;
const PORT = String.raw`(?!80/|443/)(?:[1-5]\d{4}|[1-9]\d{0,3})`;
/** Most URLs are already as the parser would write them, and it is a third of the work of a request. */
const NORMAL = new RegExp(String.raw`^(?!.*(?:xn--|/\.|%2[Ee]))https?://${HOST}(?::${PORT})?/[\w!$%&(-/:;=?@~]*$`);

/**
 * @param {unknown} input
 * @returns {{ href: string, username: string, password: string }}
 */
export function parseUrl(input) {
  const text = `${input}`;
  if (NORMAL.test(text)) return { href: text, username: "", password: "" };
  try {
    return new (host.loadGlobal("URL"))(text);
  } catch (cause) {
    throw cause instanceof TypeError ? new TypeError(`Failed to parse URL from ${text}`, { cause }) : cause;
  }
}
