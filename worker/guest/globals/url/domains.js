// Stands in for tr46, whose Unicode tables a plain ASCII domain does not need.

/**
 * @param {string} domain
 * @param {{ useSTD3ASCIIRules: boolean }} options
 * @returns {string | null}
 */
export function toASCII(domain, options) {
  const isPlain = !options.useSTD3ASCIIRules && !/[^ -~]|xn--/i.test(domain);
  return isPlain ? domain.toLowerCase() : host.load("idna").toASCII(domain, options);
}
