import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeAuthority } from "../../network/support/certificates.mjs";
import { Daemon } from "../../support/daemon.mjs";
import { newFolder, until } from "../../support/processes.mjs";
import { upgrade } from "./peer.mjs";

/** Code that runs until it is stopped, and takes no CPU time. */
export const FOREVER = "await new Promise((wake) => setTimeout(wake, 500_000))";

export const bearer = (name) => ({ authorization: `Bearer ${name}-token` });

const CALLERS = `http.token_file = "http.token"
  clients.app.token_file = "app.token"
  clients.other.token_file = "other.token"
  clients.ops.token_file = "ops.token"`;

/** A daemon on a loopback port. The token of the caller NAME is "NAME-token", in the file NAME.token. */
export class RemoteDaemon extends Daemon {
  folder = newFolder();
  authority;

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  configure(toml = "clients.ops.admin = true") {
    const tls = this.authority ? `http.tls_cert = "cert.pem"\nhttp.tls_key = "key.pem"` : "";
    return this.write("sandboxd.toml", `${CALLERS}\n${tls}\n${toml}\n`);
  }

  issueCertificate(names = "IP:127.0.0.1") {
    const { key, cert } = this.authority.issue(names);
    this.write("key.pem", key);
    this.write("cert.pem", cert);
    return cert;
  }

  prepare({ toml, tls }) {
    for (const name of ["http", "app", "other", "ops"]) this.write(`${name}.token`, `${name}-token\n`);
    this.authority = tls && makeAuthority();
    if (tls) this.issueCertificate();
    return this.configure(toml);
  }

  async start({ settings = [], ...options } = {}) {
    const args = ["--config", this.prepare(options)];
    await super.start({ settings: ["http.listen=127.0.0.1:0", "limits.timeout=10m", ...settings], args });
    this.url = (await this.call("status")).url;
    return this;
  }

  async reload(toml) {
    this.configure(toml);
    return this.call("reload");
  }

  upgrade(headers, options) {
    return upgrade(this.url, headers, { ca: this.authority && readFileSync(this.authority.file), ...options });
  }

  async connect(name = "app") {
    const { peer, error } = await this.upgrade(bearer(name));
    assert.ifError(error);
    return peer;
  }

  post(name, params) {
    return fetch(`${this.url}/v1/execute`, { method: "POST", headers: bearer(name), body: JSON.stringify(params) });
  }

  async metric(name) {
    const all = await (await fetch(`${this.url}/metrics`, { headers: bearer("http") })).text();
    return Number(new RegExp(`^${name} (.*)$`, "m").exec(all)[1]);
  }

  jobs = async () => (await this.call("jobs")).jobs;
  waitingJob = () => until(async () => (await this.jobs()).find((job) => job.state === "waiting"));
  noJobs = () => until(async () => (await this.jobs()).length === 0);
}

export const startRemoteDaemon = (options) => new RemoteDaemon().start(options);
