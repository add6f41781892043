/**
 * @param {unknown} input
 * @returns {{ href: string, username: string, password: string }}
 */
export function parseUrl(input) {
  const text = `${input}`;
  try {
    return new (host.loadGlobal("URL"))(text);
  } catch (cause) {
    throw cause instanceof TypeError ? new TypeError(`Failed to parse URL from ${text}`, { cause }) : cause;
  }
}
