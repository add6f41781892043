// What Node's `url` needs beside the URL class, which is loaded only once something makes one.

import { checkType, codedError, wrongType } from "../../globals/errors.js";
import { withLazyMembers } from "../lazy_members.js";
import { requireFromNode } from "./library.js";

/** @type {(input: string) => any} */
const parse = (input) => new (host.loadGlobal("URL"))(input);

/** @param {any} value */
const isURL = (value) => Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);

/** @param {string} list */
const protocols = (list) => new Set(list.split(" ").flatMap((name) => [name, `${name}:`]));

/** @param {unknown} domain */
const domainToASCII = (domain) => host.loadGlobal("URL").parse(`ws://${domain}`)?.hostname ?? "";

/** @param {unknown} domain */
const domainToUnicode = (domain) => requireFromNode("punycode").toUnicode(domainToASCII(domain));

/** @param {unknown} location */
function encodedPathOf(location) {
  const url = typeof location === "string" ? parse(location) : location;
  if (!isURL(url)) throw wrongType("path", "of type string or an instance of URL", location);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "") {
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  }
  return url.pathname;
}

/** @param {unknown} location */
function fileURLToPath(location) {
  const path = encodedPathOf(location);
  if (!/%2f/i.test(path)) return decodeURIComponent(path);
  throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
}

/** @param {string} path */
function pathToFileURL(path) {
  checkType("path", path, "string");
  const resolved = requireFromNode("path").resolve(path);
  const whole = path.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved;
  const encoded = encodeURI(whole.toWellFormed()).replace(/[#?]/g, encodeURIComponent).replaceAll("~", "%7E");
  return parse(`file://${encoded}`);
}

/** @param {any} url */
function urlToHttpOptions(url) {
  if (typeof url !== "object" || url === null) throw wrongType("url", "of type object", url);
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const bareHost = hostname?.replace(/^\[(.*)\]$/, "$1");
  const path = `${pathname ?? ""}${search ?? ""}`;
  const options = { __proto__: null, ...url, protocol, hostname: bareHost, hash, search, pathname, path, href };
  if (port !== "") options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

/** @type {(href: string, hasFragment: boolean, isUnicode: boolean, hasSearch: boolean, hasAuth: boolean) => string} */
function format(href, hasFragment, isUnicode, hasSearch, hasAuth) {
  const url = parse(href);
  if (!hasFragment) url.hash = "";
  if (!hasSearch) url.search = "";
  if (!hasAuth) url.username = url.password = "";
  return isUnicode && url.hostname ? url.href.replace(url.hostname, domainToUnicode(url.hostname)) : url.href;
}

export default withLazyMembers(
  {
    domainToASCII,
    domainToUnicode,
    fileURLToPath,
    /** @param {unknown} location */
    fileURLToPathBuffer: (location) => requireFromNode("querystring").unescapeBuffer(encodedPathOf(location)),
    format,
    hostlessProtocol: protocols("javascript"),
    isURL,
    pathToFileURL,
    slashedProtocol: protocols("http https ftp gopher file ws wss"),
    /** @param {string} domain which `url.parse` has put in lower case */
    toASCII: (domain) => (/^[ -~]*$/.test(domain) ? domain : domainToASCII(domain)),
    /** @param {unknown} path */
    toPathIfFileURL: (path) => (isURL(path) ? fileURLToPath(path) : path),
    unsafeProtocol: protocols("javascript"),
    urlToHttpOptions,
  },
  { URL: () => host.loadGlobal("URL"), URLSearchParams: () => host.loadGlobal("URLSearchParams") },
);
