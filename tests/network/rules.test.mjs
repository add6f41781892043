// The guards, end to end. 127.0.0.2 plays the address that must not be reached; tests/unit/policy has the rest.

import { deepEqual, doesNotMatch, equal, match, ok, rejects } from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { test } from "node:test";
import { sandboxctl, start, until } from "../support/processes.mjs";
import { makeAuthority } from "./support/certificates.mjs";
import { fileWith, startScene, tomlOf } from "./support/scene.mjs";
import { startServer } from "./support/servers.mjs";

const require = createRequire(import.meta.url);
const SECRET = "Bearer s3cr3t-one";
const authority = makeAuthority();
const [open, proxy, inner] = await Promise.all([startServer(), startServer(), startServer({ address: "127.0.0.2" })]);
const secure = await startServer({ tls: authority.issue("DNS:api.test,DNS:cdn.test") });
const [api, cdn] = ["api", "cdn"].map((name) => `https://${name}.test:${secure.port}`);
const tunnels = [];
proxy.server.on("connect", ({ url, headers }, client) => {
  tunnels.push({ url, headers });
  client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
  client
    .pipe(connect(secure.port, "127.0.0.1").unref())
    .on("error", () => {})
    .pipe(client);
});

const secretFile = fileWith(`${SECRET}\n`);
const keyed = {
  allow: [api, cdn],
  ca_file: authority.file,
  secrets: { token: { origin: api, header: "Authorization", file: secretFile } },
};
const networks = {
  narrow: {
    allow: [`GET ${open.origin}/public/`, `http://*.wild.test:${open.port}`, `http://*.wild.test:${inner.port}`],
  },
  any: { allow: ["*"] },
  public: { allow: ["*"], allow_private: [] },
  keyed,
  proxied: { ...keyed, allow: [api, "http://plain.test"], allow_private: [], proxy: proxy.origin },
  theirs: { allow: ["*"], users: ["12345"] },
};
const zone = {
  "api.test": ["127.0.0.1"],
  "cdn.test": ["127.0.0.1"],
  "a.wild.test": ["127.0.0.1"],
  "inner.wild.test": ["127.0.0.2"],
  "both.wild.test": ["127.0.0.2", "127.0.0.1"],
};
const env = Object.fromEntries(["http_proxy", "https_proxy", "ALL_PROXY"].map((name) => [name, proxy.origin]));
const { daemon, dns, file, attempt, execute, valueOf, reload, records } = await startScene(networks, { zone, env });
const on = (network) => ({ network });

test("a network is only for its users", async () => {
  for (const [network, code] of Object.entries({ theirs: "FORBIDDEN", none: "NOT_FOUND" })) {
    equal((await execute("1", null, { network })).error.code, code);
    for (const method of ["session.open", "describe"]) equal((await daemon.call(method, { network })).error.code, code);
  }
});

test("a refusal names the rules, and comes before any DNS query", async () => {
  const { error } = await execute("await fetch('http://carries-data.test/?private')");
  match(error.message, /^A GET request to http:\/\/carries-data.test was refused: no rule of networks.narrow.allow/);
  ok(error.message.includes(`GET ${open.origin}/public/`));
  match(error.hint, /no retry/);
  for (const host of ["wild.test", "awild.test", "a.wild.test.evil.test", "a.wild.test."]) {
    equal(await attempt(`http://${host}:${open.port}/`), "NETWORK_DENIED");
  }
  deepEqual(dns.names, []);
  equal(await attempt(`http://a.wild.test:${open.port}/`), "hello");
  ok(dns.names.includes("a.wild.test"));
});

test("a rule's method and path hold, however the request is spelled", async () => {
  const before = open.requests.length;
  for (const path of ["/", "/publicity", "/public/../a", "/public/%2e%2e/a", "/public/..%2fa", "/public/..;/a"]) {
    equal(await attempt(open.origin + path), "NETWORK_DENIED", path);
  }
  const url = `${open.origin}/public/a%2Fb`;
  equal(await attempt(url, { method: "DELETE" }), "NETWORK_DENIED");
  equal(await attempt(url, { headers: { "X-HTTP-Method-Override": "DELETE" } }), "NETWORK_DENIED");
  const raw = ({ url, options, body }) =>
    new Promise((resolve) =>
      require("http")
        .request(url, options, () => resolve("sent"))
        .on("error", (e) => resolve(e.code))
        .end(body),
    );
  equal(await valueOf(raw, { url, options: { path: "/public/../a" } }), "NETWORK_DENIED");
  equal(await valueOf(raw, { url, body: "DELETE /a HTTP/1.1\r\n\r\n" }), "NETWORK_DENIED");
  equal(await valueOf(raw, { url, options: { method: "TRACE" } }, on("any")), "NETWORK_DENIED");
  const short = { method: "POST", headers: { "content-length": 1 } };
  equal(await valueOf(raw, { url, options: short, body: "ab" }, on("any")), "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH");
  equal(open.requests.length, before);
  equal(await attempt(url), "hello");
});

test("each address is checked as it is dialled", async () => {
  const { error } = await execute("await fetch(data)", `http://inner.wild.test:${inner.port}`);
  match(error.message, /inner.wild.test is a loopback address, and networks.narrow.allow_private does not list it/);
  equal(await attempt(`http://both.wild.test:${inner.port}`), "ECONNREFUSED");
  equal(await attempt(`http://both.wild.test:${open.port}`), "hello");
  for (const host of ["127.0.0.2", "0x7f.2", "2130706434", "[::ffff:127.0.0.2]"]) {
    equal(await attempt(`http://${host}:${inner.port}`, {}, on("any")), "NETWORK_DENIED", host);
  }
  zone["moves.wild.test"] = ["127.0.0.1"];
  equal(await attempt(`http://moves.wild.test:${open.port}`), "hello");
  zone["moves.wild.test"] = ["127.0.0.2"];
  equal(await attempt(`http://moves.wild.test:${inner.port}`), "NETWORK_DENIED");
  equal(inner.connections, 0);
});

test("each hop of a redirect is checked", async () => {
  const via = (to) => `${open.origin}/public/redirect?to=${encodeURIComponent(to)}`;
  for (const to of [
    "/private",
    inner.origin,
    `http://inner.wild.test:${inner.port}`,
    `http://u:p@a.wild.test:${open.port}`,
  ]) {
    equal(await attempt(via(to)), "NETWORK_DENIED", to);
    match(open.requests.at(-1).url, /^\/public\/redirect/);
  }
  equal(inner.connections, 0);
  equal(await attempt(via("text")), "hello");
});

test("a script cannot set Host, or break a header's line", async () => {
  const headers = { host: "inner.test", "transfer-encoding": "chunked", upgrade: "h2c", "proxy-authorization": "a" };
  const echo = JSON.parse(await attempt(`${open.origin}/echo`, { headers }, on("any")));
  deepEqual(Object.keys(echo.headers).sort(), ["accept", "accept-encoding", "host", "user-agent"]);
  equal(echo.headers.host, `127.0.0.1:${open.port}`);
  // The guest's own check is no guard, since a script can replace what it is made of.
  async function unchecked(url) {
    await fetch(url);
    RegExp.prototype.test = function (text) {
      return !text.includes("\r") && this.exec(text) !== null;
    };
    return fetch(url, { headers: { a: "b\r\nHost: inner.test" } }).catch((error) => error.message);
  }
  match(await valueOf(unchecked, open.origin, on("any")), /refused: a header's value has a control character/);
});

test("connections are kept within a network, and neither they nor cookies go further", async () => {
  const portAfter = async (network) => {
    await attempt(`${open.origin}/public/status?code=200`, {}, on(network));
    equal(open.requests.at(-1).headers.cookie, undefined);
    return open.requests.at(-1).port;
  };
  const ports = [await portAfter("any"), await portAfter("any"), await portAfter("narrow")];
  deepEqual([ports[0] === ports[1], ports[1] === ports[2]], [true, false]);
  for (const host of ["127.0.0.1", "localhost", "a.wild.test"]) {
    equal(await attempt(`http://${host}:${open.port}`, {}, on("public")), "NETWORK_DENIED", host);
  }
  equal(await attempt(api, {}, on("any")), "UNABLE_TO_VERIFY_LEAF_SIGNATURE");
});

test("a secret is one header for one origin", async () => {
  const sentTo = async (url, init) => {
    equal(await attempt(url, init, on("keyed")), "hello");
    return secure.requests.at(-1).headers.authorization;
  };
  equal(await sentTo(api), SECRET);
  equal(await sentTo(api, { headers: { authorization: "the script's own" } }), SECRET);
  equal(await sentTo(cdn), undefined);
  equal(await sentTo(`${api}/redirect?to=${cdn}`), undefined);
  equal(await sentTo(`${api}/redirect?to=text`), SECRET);
});

test("no header turns a request with a secret into a TRACE", async () => {
  const overriding = (method) =>
    attempt(api, { method: "POST", headers: { "X-HTTP-Method-Override": method } }, on("keyed"));
  deepEqual([await overriding("PUT"), await overriding("PUT, trace")], ["hello", "NETWORK_DENIED"]);
});

test("a secret without TLS goes to no proxy outside allow_private", async () => {
  const secrets = { token: { origin: open.origin, header: "Authorization", file: secretFile } };
  const outside = await startServer({ address: "127.0.0.2" });
  const scene = await startScene({ plain: { allow: [open.origin, "http://a.test"], proxy: outside.origin, secrets } });
  equal(await scene.attempt(open.origin), "NETWORK_DENIED");
  equal(outside.connections, 0);
  // Nor on a connection that a request without a secret has left open.
  equal(await scene.attempt("http://a.test"), "hello");
  equal(await scene.attempt(open.origin), "NETWORK_DENIED");
  deepEqual([outside.connections, outside.requests.length], [1, 1]);
});

test("a proxy is used only where it is configured, and sees no secret", async () => {
  equal(proxy.connections, 0);
  const queries = dns.names.length;
  equal(await attempt(api, {}, on("proxied")), "hello");
  equal(secure.requests.at(-1).headers.authorization, SECRET);
  deepEqual(
    tunnels.map(({ url, headers }) => [url, headers.authorization]),
    [[`api.test:${secure.port}`, undefined]],
  );
  equal(await attempt("http://plain.test/text?value=by+proxy", {}, on("proxied")), "by proxy");
  equal(await attempt(cdn, {}, on("proxied")), "NETWORK_DENIED");
  equal(dns.names.length, queries);
});

test("describe tells of the rules and the credentials, and nothing shows a secret", async () => {
  const described = await daemon.call("describe", on("keyed"));
  deepEqual(described.network, {
    name: "keyed",
    allow: [api, cdn],
    credentials: [{ origin: api, header: "Authorization" }],
  });
  ok(described.prompt.includes(`Requests to ${api} get their Authorization header added`));
  match((await daemon.call("describe")).prompt, /There is no network/);

  const outcome = await execute(
    "await fetch(data, { method: 'POST', body: 'private' })",
    `${api}/text?private`,
    on("keyed"),
  );
  const record = await until(() =>
    records().find(({ jobId, message }) => jobId === outcome.jobId && message === "request"),
  );
  const { network, method, origin, status, sentBytes, receivedBytes } = record;
  deepEqual([network, method, origin, status, sentBytes, receivedBytes], ["keyed", "POST", api, 200, 7, 5]);
  doesNotMatch(JSON.stringify(record), /private/);
  const failed = await execute("await fetch(data)", `${api}/redirect`, on("keyed"));
  const answers = await Promise.all(["config.get", "status", "stats"].map((name) => daemon.call(name)));
  doesNotMatch(JSON.stringify([described, failed, answers, daemon.log]), /s3cr3t/);
});

test("sandboxctl says which rule decides, and checks the files", async () => {
  const control = (...words) => start(sandboxctl, ["--socket", daemon.socket, ...words]).ended;
  const [requests, queries] = [secure.requests.length, dns.names.length];
  const allowed = await control("network", "check", "keyed", `${api}/a`);
  equal(allowed.status, 0);
  match(
    allowed.stdout,
    /^allowed by the rule "https:\/\/api.test:\d+" .*\nthe secret "token" is sent as Authorization\n/,
  );
  const refused = await control(
    "network",
    "check",
    "narrow",
    `${open.origin}/public/`,
    "-X",
    "PUT",
    "--config",
    file,
    "--json",
  );
  deepEqual([refused.status, JSON.parse(refused.stdout).allowed], [1, false]);
  match((await control("network", "check", "none", api)).stderr, /no network "none"/);
  deepEqual([secure.requests.length, dns.names.length], [requests, queries]);

  const client = `clients.app.token_file = "${fileWith("a-token-that-is-long-enough-for-a-client")}"\nhttp.listen = "127.0.0.1:0"\n`;
  const ofClient = fileWith(client + tomlOf({ keyed: { ...keyed, users: ["@app"] } }));
  const checked = await control("network", "check", "keyed", api, "--config", ofClient);
  deepEqual([checked.status, checked.stderr], [0, ""]);

  const copy = fileWith(tomlOf({ keyed }));
  equal((await control("config", "set", "--config", copy, "networks.keyed.secrets.token.header", "X-Key")).status, 0);
  const missing = await control("config", "set", "--config", copy, "networks.keyed.secrets.token.file", "nowhere");
  match(missing.stderr, /networks.keyed.secrets.token.file: .*nowhere/);
  const ran = await control(
    "run",
    "--network",
    "any",
    "--max-requests",
    "1",
    "--timeout",
    "1m",
    "-e",
    `(await fetch("${open.origin}")).status`,
  );
  equal(ran.stdout, "200\n");
});

test("a reload rereads a secret however it was saved, and reaches open sessions", async () => {
  const { session } = await daemon.call("session.open", on("keyed"));
  writeFileSync(secretFile, Buffer.from("\ufeffBearer s3cr3t-two\r\n", "utf16le"));
  ok((await reload(networks)).ok);
  await attempt(api, {}, { session, network: null });
  equal(secure.requests.at(-1).headers.authorization, "Bearer s3cr3t-two");

  writeFileSync(secretFile, "s3cr3t\nHost: other");
  const { error } = await reload(networks);
  match(error.message, /secrets.token.file: .* on one line/);
  doesNotMatch(error.message, /s3cr3t/);
  await rejects(startScene({ keyed }), /secrets.token.file/);

  ok((await reload({ any: { allow: ["*"], allow_private: [] } })).ok);
  equal((await execute("1", null, { session, network: null })).error.code, "NOT_FOUND");
  equal(await attempt(`http://a.wild.test:${open.port}`, {}, on("any")), "NETWORK_DENIED");
});
