import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { makeAuthority } from "../network/support/certificates.mjs";
import { sandboxctl, start, until } from "../support/processes.mjs";
import { request } from "./support/peer.mjs";
import { FOREVER, startRemoteDaemon } from "./support/scene.mjs";

const daemon = await startRemoteDaemon({ tls: true });
const tokenOf = (name) => ["--token-file", join(daemon.folder, `${name}.token`)];
const ENVIRONMENT = {
  SANDBOXD_URL: daemon.url,
  SANDBOXD_TOKEN: "app-token",
  SANDBOXD_CA_FILE: daemon.authority.file,
  // The URL comes first. Should it not, no other daemon is tried.
  SANDBOXD_SOCKET: join(daemon.folder, "none.sock"),
};

const spawn = (args, env) => start(sandboxctl, args, { ...ENVIRONMENT, ...env });

function run(args, env, input = "") {
  const child = spawn(args, env);
  child.stdin.end(input);
  return child.ended;
}

const callerOf = async (args, env) => JSON.parse((await run(["status", "--json", ...args], env)).stdout).caller;

test("flags come before the environment, and a URL may have any of its forms", async () => {
  assert.equal(await callerOf([]), "@app");
  assert.match((await run(["status"])).stdout, /127.0.0.1:\d+, with TLS/);
  assert.equal(await callerOf(tokenOf("other")), "@other");
  assert.equal(await callerOf(["--socket", daemon.socket]), `${process.getuid()}`);
  for (const url of [`${daemon.url}/`, `${daemon.url}/v1/rpc`, daemon.url.replace("https", "WSS")]) {
    const flags = ["--url", url, "--ca-file", daemon.authority.file];
    assert.equal(await callerOf(flags, { SANDBOXD_URL: "nonsense", SANDBOXD_CA_FILE: "/none" }), "@app");
  }
  const saved = daemon.write("saved.token", Buffer.from("\uFEFFother-token\r\n", "utf16le"));
  assert.equal(await callerOf(["--token-file", saved]), "@other");
  const script = `"$0" status --json --token-file <(sleep 0.2; echo other-token)`;
  assert.match((await start("bash", ["-c", script, sandboxctl], ENVIRONMENT).ended).stdout, /"@other"/);
});

test("run sends large data, and shows the log and the value", async () => {
  const rows = JSON.stringify(Array.from({ length: 300_000 }, (_, index) => index));
  const flags = ["--data", daemon.write("rows.json", rows), "--max-result", "4MB"];
  const { status, stdout, stderr } = await run(["run", "-e", "console.log('hi'); data", ...flags]);
  assert.deepEqual([status, stderr], [0, "hi\n"]);
  assert.equal(JSON.stringify(JSON.parse(stdout)), rows);
});

test("the commands that steer a daemon need an administrator's token", async () => {
  for (const command of [["reload"], ["stats"], ["config", "get", "pool.warm"], ["drain"], ["drain", "--resume"]]) {
    assert.match((await run(command)).stderr, /admin = true/);
    assert.equal((await run([...command, ...tokenOf("ops")])).status, 0, `${command}`);
  }
});

test("a remote daemon's configuration file is never taken for a local one", async () => {
  const file = join(daemon.folder, "sandboxd.toml");
  const before = readFileSync(file, "utf8");
  for (const command of [
    ["config", "set", "log.level", "debug"],
    ["config", "check"],
  ]) {
    const { status, stderr } = await run([...command, ...tokenOf("ops")]);
    assert.equal(status, 2);
    assert.match(stderr, /on the daemon's machine/);
  }
  assert.equal(readFileSync(file, "utf8"), before);
});

test("config check tries the certificate and the clients' tokens", async () => {
  const check = (toml) => run(["config", "check", daemon.write("next.toml", `http.listen = "127.0.0.1:0"\n${toml}`)]);
  const tls = (key) => `clients.a.token_file = "app.token"\nhttp.tls_cert = "cert.pem"\nhttp.tls_key = "${key}"`;
  assert.match((await check(tls("cert.pem"))).stderr, /no PEM private key/);
  assert.match((await check(`clients.a.token_file = "none"`)).stderr, /clients.a.token_file/);
});

test("what stops a connection is named, and no private daemon takes its place", async () => {
  const plain = daemon.url.replace("https", "http");
  for (const [args, env, status, expected] of [
    [[], { SANDBOXD_TOKEN: "wrong" }, 3, /HTTP 401: .*no valid bearer token/],
    [[], { SANDBOXD_TOKEN: "" }, 3, /needs a token/],
    [[], { SANDBOXD_TOKEN: "app-token x" }, 3, /SANDBOXD_TOKEN must hold one token/],
    [[], { SANDBOXD_CA_FILE: makeAuthority().file }, 3, /certificate is not trusted/],
    [[], { SANDBOXD_CA_FILE: "" }, 3, /--ca-file/],
    [[], { SANDBOXD_CA_FILE: tokenOf("app")[1] }, 3, /app.token: there is no PEM certificate/],
    [["--url", daemon.url.replace("127.0.0.1", "localhost")], {}, 3, /hostname mismatch/],
    [["--url", plain], {}, 3, /speaks only TLS/],
    [["--url", `${daemon.url}/elsewhere`], {}, 3, /HTTP 404/],
    [["--url", plain.slice(7)], {}, 2, /must start with http/],
    [["--url", plain.replace("//", "//me:app-token@")], {}, 2, /has a user name or a password/],
    [["--url", plain, "--socket", daemon.socket], {}, 2, /not both/],
  ]) {
    const ended = await run(["run", "-e", "1", ...args], env);
    assert.match(ended.stderr, expected);
    assert.doesNotMatch(ended.stderr, /app-token|private daemon/);
    assert.equal(ended.status, status, ended.stderr);
  }
});

test("a certificate for another address is refused", async (t) => {
  daemon.issueCertificate("IP:127.0.0.2");
  await daemon.reload();
  t.after(() => daemon.issueCertificate() && daemon.reload());
  assert.match((await run(["status"])).stderr, /IP address mismatch/);
});

test("a command keeps one affinity key, and a proxy's page is not shown", async (t) => {
  const targets = [];
  const proxy = createServer((request, response) => response.writeHead(502).end(`<h1>${targets.push(request.url)}`));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}/sandbox`;
  assert.match((await run(["ps", "--url", `${url}?affinity=mine`])).stderr, /HTTP 502, and not a WebSocket\n$/);
  assert.deepEqual(targets.splice(0), ["/sandbox/v1/rpc?affinity=mine"]);
  assert.match((await run(["ps", "--url", url.replace("http", "https")])).stderr, /use http:\/\//);

  const mcp = spawn(["mcp", "--url", url]);
  for (const id of [1, 2]) mcp.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/list" })}\n`);
  await until(() => targets.length >= 2);
  assert.match(targets[0], /^\/sandbox\/v1\/rpc\?affinity=[0-9a-f]{32}$/);
  assert.equal(new Set(targets).size, 1);
});

test("an interrupt aborts the job", async () => {
  const child = spawn(["run", "-e", FOREVER]);
  await daemon.waitingJob();
  child.kill("SIGINT");
  assert.equal((await child.ended).signal, "SIGINT");
  await daemon.noJobs();
});

test("doctor tries the jobs and limits, and claims nothing of processes that it cannot see", async () => {
  const { daemon: findings, host } = JSON.parse((await run(["doctor", "--json"])).stdout);
  const verdicts = Object.fromEntries(findings.map(({ check, verdict }) => [check, verdict]));
  assert.partialDeepStrictEqual(verdicts, { job: "proved", timeout: "proved", memory: "proved", seccomp: "untried" });
  assert.deepEqual(host, []);
  assert.equal((await run(["doctor"], { SANDBOXD_TOKEN: "wrong" })).status, 3);
});

test("repl keeps its variables from line to line", async () => {
  assert.match((await run(["repl"], {}, "var half = 21\nhalf * 2\n")).stdout, /42\n$/);
  assert.deepEqual((await daemon.call("sessions")).sessions, []);
});

test("mcp reconnects with a rotated token, keeps its session, and does not send the lost job again", async () => {
  const mcp = spawn(["mcp", "--session", ...tokenOf("other")]);
  const answers = createInterface(mcp.stdout)[Symbol.asyncIterator]();
  async function call(id, code) {
    mcp.stdin.write(`${request(id, "tools/call", { name: "run_javascript", arguments: { code } })}\n`);
    return (await answers.next()).value;
  }
  const lost = call(1, `require("fs").appendFileSync("runs", "ran;"); ${FOREVER}`);
  await daemon.waitingJob();
  daemon.write("other.token", "rotated-token");
  await daemon.reload();
  assert.match(await lost, /closed the connection before it answered: The token was withdrawn/);
  assert.match(await call(2, `"<" + require("fs").readFileSync("runs") + ">"`), /<ran;>/);
});
