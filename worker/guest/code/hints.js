// What to tell a script's author where the cause of an error is known. A hint never decides an error's code.

import profileLibraries from "tables:profileLibraries";

/**
 * What the job has.
 * @typedef {{ tools: string[], globals: string[], modules: string[] }} Surroundings
 */

const MOST_NAMES = 50;

/** @param {string[]} names */
const list = (names) =>
  names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "");

/** @param {string} name */
const callOf = (name) => (/^[\w$.]+$/.test(name) ? `tools.${name}` : `tools[${JSON.stringify(name)}]`);

/** @param {Surroundings} job */
const toolsHint = ({ tools }) =>
  tools.length > 0 ? `The tools are ${list(tools.map(callOf))}.` : "This job has no tools.";

/** @param {Surroundings} job */
const inputHint = ({ globals }) => `The job's input is in ${list(["data", ...globals])}.`;

/** @param {Surroundings} job */
const modulesHint = ({ modules }) => `The modules are ${list(modules)}. No other can be installed.`;

/**
 * @param {string} name of a module that is missing
 * @param {Surroundings} job
 */
function missingModuleHint(name, job) {
  const isPartOf = (/** @type {string} */ library) => `${name}/`.startsWith(`${library}/`);
  const profile = Object.entries(profileLibraries).find(([, libraries]) => libraries.some(isPartOf))?.[0];
  const isElsewhere = profile && !job.modules.includes(name.split("/")[0]);
  return isElsewhere ? `${name} is in the profile "${profile}". ${modulesHint(job)}` : modulesHint(job);
}

/** @param {Surroundings} job */
const networkHint = (job) =>
  `There is no network but fetch, and that only if the job's caller names one. ${inputHint(job)} ${toolsHint(job)}`;

/** @param {Surroundings} job */
const systemHint = (job) =>
  `Scripts run as on Node.js, with no terminal. ${inputHint(job)} Return the result, and log with console.log.`;

/** @type {[modules: RegExp, hint: (job: Surroundings) => string][]} for a function that throws since it cannot exist */
const UNAVAILABLE = [
  [/^(?:dgram|dns|http|http2|https|net|tls)\b/, networkHint],
  [/^(?:child_process|cluster)\b/, (job) => `No program can be started. Do the work in JavaScript. ${toolsHint(job)}`],
  [/^worker_threads\b/, () => "There is one thread. Call the function directly."],
  [/^crypto\.\w*DiffieHellman/, () => 'Use createECDH("prime256v1"), or diffieHellman with x25519 keys.'],
  [/^crypto\.X509/, () => "createPublicKey reads the key of a PEM certificate. Its other fields cannot be read."],
  [/^vm\b/, () => "Use eval or new Function."],
  [/^v8\b/, () => "Use structuredClone to copy a value, and JSON to store one."],
  [/^fs\b/, () => "A workspace holds plain files and folders. Links cannot be made or read, nor files watched."],
];

const MEANT_FOR_NODE_CRYPTO =
  /^crypto\.(?:create|generate|random[BIF]|pbkdf2|scrypt|hkdf|hash|sign|verify|timing)\w* is not a function/;

const PYTHON_HINT = 'Send it with `language: "python"`.';
const SHELL_HINT = 'This looks like a shell script. Send it with `language: "shell"`.';
const TYPESCRIPT_HINT = 'If the code is TypeScript, send language: "typescript": it also parses as JavaScript.';

/** @type {[names: RegExp, hint: (job: Surroundings) => string][]} */
const MISSING_GLOBALS = [
  [/^(?:XMLHttpRequest|WebSocket|EventSource|axios)$/, networkHint],
  [/^(?:Deno|Bun|prompt|alert)$/, systemHint],
  [/^(?:ls|pwd|cat|grep|git|wc)$/, () => SHELL_HINT],
  [/^print$/, (job) => `${systemHint(job)} Is this Python? ${PYTHON_HINT}`],
  [
    /^(?:True|False|None|len|range|sum|sorted|str|int|float|dict|list|enumerate|zip|round|abs|min|max)$/,
    () => `Is this Python? ${PYTHON_HINT}`,
  ],
  [/^(?:window|document|location|localStorage|DOMParser)$/, (job) => `This is no browser. ${inputHint(job)}`],
  [/^(?:Worker|BroadcastChannel)$/, () => "There is one thread. Call the function directly, or use a MessageChannel."],
  [/^FileReader$/, () => "Await a Blob's text(), bytes() or arrayBuffer()."],
  [/^(?:input|inputs|args|params|payload|context|event)$/, inputHint],
  [/^(?:tools|dataProxy)$/, toolsHint],
  [/^(?:_|lodash|moment|dayjs|math|\$)$/, modulesHint],
];

/**
 * @param {string} name
 * @param {string} line
 * @param {Surroundings} job
 */
function missingVariableHint(name, line, job) {
  if (job.tools.some((tool) => tool.split(".")[0] === name)) return toolsHint(job);
  if (job.modules.includes(name)) return `Import it first: const ${name} = require("${name}").`;
  if (line.includes(`<${name}>`)) return TYPESCRIPT_HINT;
  return MISSING_GLOBALS.find(([names]) => names.test(name))?.[1](job);
}

/**
 * @param {string} message of an error that the script did not catch
 * @param {string} line of the code, where it was thrown
 * @param {Surroundings} job
 */
export function runtimeHint(message, line, job) {
  const missing = /^(\S+) is not defined$/.exec(message);
  if (missing) return missingVariableHint(missing[1], line, job);

  const module = /^Cannot find module '(?:node:)?(.*)'$/.exec(message);
  if (module) {
    const isNetwork = /^(?:axios|node-fetch|undici)$/.test(module[1]);
    return isNetwork ? `${modulesHint(job)} ${networkHint(job)}` : missingModuleHint(module[1], job);
  }
  if (/^(?:tools|dataProxy)\b.* is not a function/.test(message)) return toolsHint(job);
  if (message === "This job has no network.") return networkHint(job);
  if (/^(?:A \S+ request to \S+|The request) was refused: /.test(message)) {
    return "The operator decides this, and no retry, proxy or other spelling gets past it. Say what access is needed.";
  }
  if (message.startsWith("ENOENT:")) {
    return `Only the workspace has files: those of the request's files, and those that scripts wrote. ${inputHint(job)}`;
  }
  if (MEANT_FOR_NODE_CRYPTO.test(message)) {
    return "The global crypto is the web's. For Node's, import it: const crypto = require(\"node:crypto\").";
  }
  if (message === "URL.createObjectURL is not a function") return "Return the Blob itself, or write it to a file.";
  if (message.endsWith(" is not available in this sandbox")) {
    return UNAVAILABLE.find(([modules]) => modules.test(message))?.[1](job);
  }
  if (message === "Cannot access 'data' before initialization") {
    return "The code declares its own data, which hides the job's. Choose another name, or read globalThis.data.";
  }
  if (message.startsWith("WinAnsi cannot encode")) {
    return "PDF's standard fonts have only Western European characters. Replace the others, or embed a font's bytes.";
  }
  if (message === "Maximum call stack size exceeded") return "Look for recursion that never ends, or use a loop.";

  const property = /^Cannot read properties of undefined \(reading '(.*)'\)$/.exec(message)?.[1];
  const group = /\btools\.([\w$]+)\.([\w$]+)/.exec(line);
  const isUnknownGroup = group && group[2] === property && !job.tools.some((tool) => tool.startsWith(group[1]));
  return isUnknownGroup ? toolsHint(job) : undefined;
}

/** How a line starts in Python, and never in JavaScript. */
const PYTHON_LINE =
  /^\s*(?:(?:async )?def \w+\(|from [\w.]+ import |import [\w.]+(?: as \w+|(?:, *[\w.]+)*)\s*(?:$|;|#)|class \w+(?:\(.*\))?:|with .* as \w+:|(?:for|if|elif|while) [^(\s].*:|(?:try|except\b.*):\s*$|#!.*python)/m;
/** What only Python has within a line. It counts only on the line at fault, where it is hardly part of a string. */
const PYTHON_PHRASE =
  /(?<![\w"'`])f["']|"""|\blambda[\w ,]*:|[\w)\]] for [\w, ()]+ in |[\w)\]"'] if .+ else |\bis (?:not )?None\b|\bnot in\b|\w\[-?\w*:-?\w*(?::-?\w+)?\]/;
const SHELL_LINE =
  /^(?:#!.*\b(?:ba|z)?sh\b|\s*(?:set -[a-z]|(?:echo|cat|ls|cd|grep|git|mkdir|curl|find|printf) +[\w"'$.<~/-]))/m;

/**
 * @param {string} message
 * @param {string} code
 * @param {string} line the one at fault
 */
export function syntaxHint(message, code, line) {
  // Other lines may be text in a template literal.
  const lines = code.includes("`") ? `${/\S.*/.exec(code)}\n${line}` : code;
  if (PYTHON_LINE.test(lines) || PYTHON_PHRASE.test(line)) return `This looks like Python. ${PYTHON_HINT}`;
  if (SHELL_LINE.test(lines)) return SHELL_HINT;
  if (/^\s*# /.test(line)) return `JavaScript's comments start with //. Is this Python? ${PYTHON_HINT}`;
  if (message.startsWith("await is only valid")) return "Mark the function around it as async.";
  return message === "Unexpected end of input" ? "A bracket is still open. The code may have been cut off." : undefined;
}
