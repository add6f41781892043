import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder } from "../../support/processes.mjs";

/** A new CA. `issue` gives the `key` and `cert` of a server, for such names as "DNS:a.test,IP:127.0.0.1". */
export function makeAuthority() {
  const folder = newFolder();
  const make = (name, ...words) => {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
    const files = ["-keyout", `${name}.key`, "-out", `${name}.pem`];
    execFileSync("openssl", ["req", "-x509", ...key, ...files, "-subj", `/CN=${name}`, ...words], {
      cwd: folder,
      stdio: "pipe",
    });
    return { key: readFileSync(join(folder, `${name}.key`)), cert: readFileSync(join(folder, `${name}.pem`)) };
  };
  make("ca");
  const issue = (names) => make("server", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", `subjectAltName=${names}`);
  return { file: join(folder, "ca.pem"), issue };
}
