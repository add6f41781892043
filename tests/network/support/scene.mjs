import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PATIENT, startDaemon } from "../../support/daemon.mjs";
import { newFolder } from "../../support/processes.mjs";
import { startNameServer } from "./servers.mjs";

export function fileWith(content) {
  const path = join(newFolder(), "file");
  writeFileSync(path, content);
  return path;
}

const linesOf = (table, prefix) =>
  Object.entries(table).flatMap(([key, value]) =>
    value.constructor === Object ? linesOf(value, `${prefix}${key}.`) : `${prefix}${key} = ${JSON.stringify(value)}\n`,
  );

const DEFAULTS = { users: [`${process.getuid()}`], allow_private: ["127.0.0.1"] };

/** Each network is ours and may dial 127.0.0.1, unless it says otherwise. */
export const tomlOf = (networks) =>
  Object.entries(networks)
    .flatMap(([name, network]) => linesOf({ ...DEFAULTS, ...network }, `networks.${name}.`))
    .join("");

/** A daemon that asks only our name server. Jobs get the first of `networks`. */
export async function startScene(networks, { zone = {}, settings = [], env } = {}) {
  const dns = await startNameServer(zone);
  const file = fileWith(tomlOf(networks));
  const daemon = await startDaemon({
    args: ["--config", file],
    settings: [`egress.dns_servers=${dns.address}`, "log.format=json", "log.level=info", ...settings],
    env,
  });
  const execute = (code, data, { limits, ...options } = {}) =>
    daemon.call("execute", {
      code: `${code}`,
      data,
      network: Object.keys(networks)[0],
      limits: { ...PATIENT, ...limits },
      ...options,
    });
  async function valueOf(code, data, options) {
    const { ok, value, error } = await execute(code, data, options);
    if (!ok) throw new Error(`${error.code}: ${error.stack ?? error.message}`);
    return value;
  }
  /** The body's text, or the code of the failure. */
  const attempt = (url, init, options) =>
    valueOf(
      ({ url, init }) =>
        fetch(url, init)
          .then((response) => response.text())
          .catch((error) => error.code ?? error.cause?.code ?? error.cause?.message ?? error.message),
      { url, init },
      options,
    );
  function reload(changed) {
    writeFileSync(file, tomlOf(changed));
    return daemon.call("reload");
  }
  const records = () =>
    daemon.log
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { daemon, dns, file, execute, valueOf, attempt, reload, records };
}
