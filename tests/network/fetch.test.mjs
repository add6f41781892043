// What a script sees. Node runs the same function against the same servers.

import { deepEqual, equal, match } from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { until } from "../support/processes.mjs";
import { makeAuthority } from "./support/certificates.mjs";
import { startScene } from "./support/scene.mjs";
import { startServer } from "./support/servers.mjs";

const require = createRequire(import.meta.url);
const authority = makeAuthority();
const [one, two, closed] = await Promise.all([startServer(), startServer(), startServer()]);
const secure = await startServer({ tls: authority.issue("DNS:api.test,IP:127.0.0.1") });
const stranger = await startServer({ tls: makeAuthority().issue("IP:127.0.0.1") });
closed.server.close();
const { daemon, attempt, execute, valueOf } = await startScene(
  { web: { allow: ["*"], ca_file: authority.file } },
  { zone: { "api.test": ["127.0.0.1"], "other.test": ["127.0.0.1"] } },
);
const origins = { a: one.origin, b: two.origin, closed: closed.origin };

const sameAsNode = (name, script) =>
  test(name, async () => deepEqual(await valueOf(script, origins), JSON.parse(JSON.stringify(await script(origins)))));

sameAsNode("every method, and each kind of body", async ({ a }) => {
  const bytes = new Uint8Array([0, 255, 13, 10]);
  const bodies = [undefined, "é", bytes, new URLSearchParams({ a: "b c" }), new Blob(["x"], { type: "a/b" })];
  const seen = [];
  for (const method of ["POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"]) {
    for (const body of bodies) {
      const echo = await (await fetch(`${a}/é/../echo?q=a b#c`, { method, body, headers: { "X-Empty": "" } })).json();
      const { "content-type": type, "content-length": length = "0", "x-empty": empty, accept } = echo.headers;
      seen.push([echo.method, echo.url, echo.body, type, length, empty, accept]);
    }
  }
  return seen;
});

sameAsNode("a response's members", async ({ a }) => {
  const seen = [];
  for (const [code, method] of [[200], [200, "HEAD"], [204], [304], [404], [500]]) {
    const response = await fetch(new Request(`${a}/status?code=${code}#x`, { method }));
    const { status, statusText, ok, url, redirected, type, headers, body } = response;
    const isFrozen = await Promise.try(() => headers.set("a", "b")).catch((error) => error.message);
    const fields = [headers.getSetCookie(), headers.get("x-two"), headers.get("x-none"), isFrozen];
    seen.push([status, statusText, ok, url, redirected, type, fields, body === null, await response.text()]);
  }
  const original = await fetch(`${a}/hints`);
  const copy = original.clone();
  return [seen, await original.text(), original.bodyUsed, await copy.text(), await copy.text().catch((e) => e.name)];
});

sameAsNode("large and streamed bodies, both ways", async ({ a }) => {
  const digest = (bytes) => require("node:crypto").hash("sha256", new Uint8Array(bytes));
  const large = await (await fetch(`${a}/bytes?size=3000000`)).bytes();
  async function* chunks() {
    for await (const chunk of (await fetch(`${a}/bytes?size=3000000`)).body) yield chunk;
  }
  const mirror = async (body) =>
    digest(await (await fetch(`${a}/mirror`, { method: "POST", body, duplex: "half" })).arrayBuffer());
  const form = new FormData();
  form.append("file", new File([large], "é.bin"));
  const file = (await (await fetch(`${a}/mirror`, { method: "POST", body: form })).formData()).get("file");
  const early = await fetch(`${a}/early`, { method: "POST", body: large });
  return [
    digest(large),
    await mirror(large),
    await mirror(chunks()),
    file.name,
    digest(await file.bytes()),
    early.status,
  ];
});

sameAsNode("compressed bodies", async ({ a }) => {
  const seen = [];
  for (const as of ["gzip", "deflate", "raw", "br", "zstd", "gzip,br"]) {
    const bytes = await (await fetch(`${a}/encoded?as=${as}&size=700000`)).bytes();
    seen.push([bytes.length, bytes.every((byte, index) => byte === index % 251)]);
  }
  return seen;
});

sameAsNode("redirects", async ({ a, b }) => {
  const seen = [];
  const init = { method: "POST", body: "b", headers: { authorization: "mine", cookie: "c=1", "x-kept": "1" } };
  for (const code of [301, 302, 303, 307, 308]) {
    for (const to of ["echo", `${b}/echo`]) {
      const response = await fetch(`${a}/redirect?code=${code}&to=${to}`, init);
      const { method, body, headers } = await response.json();
      const fields = ["authorization", "cookie", "x-kept", "content-type"].map((name) => headers[name]);
      seen.push([response.url, response.redirected, method, body, fields]);
    }
  }
  const manual = await fetch(`${a}/redirect?to=echo`, { redirect: "manual" });
  const failure = (...values) => fetch(...values).catch((error) => [error.name, error.message, error.cause.message]);
  return [
    [seen, manual.status, manual.headers.get("location"), await manual.text()],
    await failure(`${a}/redirect?to=echo`, { redirect: "error" }),
    await failure(`${a}/redirect`),
    await failure(`${a}/redirect?to=file:///a`),
  ];
});

sameAsNode("failures", async ({ a, closed }) => {
  const shown = (error) => [error.name, error.message, error.cause?.code];
  const failure = (...values) =>
    fetch(...values)
      .then((response) => response.text())
      .catch(shown);
  const wrong = `sha256-${"A".repeat(43)}=`;
  return [
    await failure(closed),
    await failure(`${a}/hangup`),
    await failure(`${a}/cut`),
    await failure("nothing"),
    await failure("ftp://a.test/"),
    await failure("data:text/plain;base64,aGk%3D"),
    await failure(`${a}/text`, { integrity: wrong }),
    await failure(`${a}/text`, {
      integrity: `${wrong} sha384-${require("node:crypto").hash("sha384", "hello", "base64")}`,
    }),
    await failure(`${a}/echo`, { method: "POST", body: "abc", headers: { "content-length": "20" } }),
  ];
});

sameAsNode("a URL is read the same whether or not it needs the parser", () => {
  const hosts = "a.test A.test a.1 a.0x1 1.2.3.4 1.2.3.04 1.2.3.256 1.2.3 xn--a.test a..test -a.test u@a.test".split(
    " ",
  );
  const ports = ["", ":", ":80", ":443", ":080", ":8080", ":59999", ":65536"];
  const paths = [
    "",
    "/",
    "/a/../b",
    "/%2E/b",
    "/a?b=c&d=%20",
    "/a b",
    "/?'",
    "/a\\b",
    "/é",
    "/^",
    "/a#b",
    "/~(*)+,-.:;=@",
  ];
  const hrefOf = (url) => Promise.try(() => new Request(url).url).catch(() => null);
  const urls = hosts.flatMap((host) => ports.flatMap((port) => paths.map((path) => host + port + path)));
  return Promise.all(urls.map((url, at) => hrefOf(`http${at % 5 ? "" : "s"}://${url}`)));
});

sameAsNode("AbortSignal", async ({ a }) => {
  const controller = new AbortController();
  const reader = (await fetch(`${a}/drip`, { signal: controller.signal })).body.getReader();
  const first = (await reader.read()).value.length;
  const second = reader.read().catch((reason) => reason);
  controller.abort("enough");
  return [
    [first, await second],
    await fetch(a, { signal: AbortSignal.abort() }).catch((error) => error.name),
    await fetch(`${a}/silent`, { signal: AbortSignal.timeout(20) }).catch((error) => error.name),
  ];
});

sameAsNode("http.request", async ({ a, closed }) => {
  const http = require("node:http");
  const { once } = require("node:events");
  const { json, text } = require("node:stream/consumers");
  async function echo(send, options) {
    const request = http.request(`${a}/echo?q`, { method: "POST", agent: new http.Agent(), ...options });
    send(request);
    const { method, url, body, headers } = await json((await once(request, "response"))[0]);
    return [
      method,
      url,
      body,
      ["content-length", "transfer-encoding", "authorization", "x"].map((name) => headers[name]),
    ];
  }
  const [status] = await once(http.get(`${a}/status?code=404`), "response");
  const failure = (request) => once(request, "error").then(([error]) => [error.name, error.code]);
  const slow = http.get(`${a}/silent`, { timeout: 20 }).on("timeout", () => slow.destroy());
  const timedOut = await failure(slow);
  return [
    await echo((request) => request.end("whole"), { auth: "a:b", headers: { X: ["1", "2"] } }),
    await echo((request) => (request.write("a"), request.end("b"))),
    await echo((request) => (request.setHeader("Content-Length", 2).write("a"), request.end("b"))),
    await echo((request) => request.end(), { method: "get", path: "/b/echo" }),
    [
      status.statusCode,
      status.statusMessage,
      status.headers["set-cookie"],
      status.headers["x-two"],
      await text(status),
    ],
    await text((await once(http.get(`${a}/cut`), "response"))[0]).catch((error) => [error.code, error.message]),
    await failure(http.get(closed)),
    await failure(http.get(`${a}/silent`, { signal: AbortSignal.timeout(20) })),
    timedOut,
  ];
});

test("TLS: HTTP/2 by name, with the network's CA and no other", async () => {
  const named = `https://api.test:${secure.port}`;
  const { httpVersion, headers, body } = JSON.parse(await attempt(`${named}/echo`, { method: "PUT", body: "b" }));
  deepEqual([httpVersion, headers[":authority"], body], ["2.0", `api.test:${secure.port}`, "b"]);
  equal(await attempt(`https://other.test:${secure.port}`), "ERR_TLS_CERT_ALTNAME_INVALID");
  equal(await attempt(stranger.origin), "UNABLE_TO_VERIFY_LEAF_SIGNATURE");
  equal(await attempt(`https://127.0.0.1:${one.port}`), "EPROTO");
  equal(await attempt("https://nowhere.test"), "ENOTFOUND");
  const insecure = (url) =>
    new Promise((resolve) =>
      require("https")
        .get(url, { rejectUnauthorized: false })
        .on("error", (e) => resolve(e.code)),
    );
  equal(await valueOf(insecure, stranger.origin), "UNABLE_TO_VERIFY_LEAF_SIGNATURE");
});

test("large bodies that are read late arrive whole, over HTTP/1.1 and 2", async () => {
  async function script(origin) {
    const sizes = [262_144, 262_145, 600_000, 3_000_000];
    const responses = await Promise.all(sizes.map((size) => fetch(`${origin}/bytes?size=${size}`)));
    await fetch(`${origin}/bytes?size=3000000`).then((response) => response.bytes());
    const bodies = await Promise.all(responses.map((response) => response.bytes()));
    const mirrored = await (await fetch(`${origin}/mirror`, { method: "POST", body: bodies[3] })).bytes();
    return [...bodies, mirrored].map((bytes) => bytes.every((byte, index) => byte === index % 251) && bytes.length);
  }
  for (const { origin } of [one, secure])
    deepEqual(await valueOf(script, origin), [262_144, 262_145, 600_000, 3e6, 3e6]);
});

test("many requests at once are counted, up to maxRequests", async () => {
  const script = (a) =>
    Promise.all(
      Array.from({ length: 101 }, (_, n) =>
        fetch(`${a}/text?value=${n}`).then(
          (r) => r.json(),
          (e) => e.code,
        ),
      ),
    );
  const { value, stats } = await execute(script, one.origin);
  deepEqual(value, [...Array(100).keys(), "TOO_MANY_REQUESTS"]);
  equal(stats.requests, 100);
});

test("without a network, fetch is refused with a hint", async () => {
  const { error, stats } = await execute("1;\nawait fetch(data)", one.origin, { network: null });
  deepEqual([error.name, error.message, error.line, stats.requests], ["TypeError", "This job has no network.", 2, 0]);
  match(error.hint, /caller names one/);
  equal(await attempt(one.origin, {}, { network: null }), "NETWORK_DENIED");
});

test("a job without a value waits for its requests, and one with a value says that it dropped them", async () => {
  const waited = await execute("fetch(data).then((r) => r.text()).then(console.log); undefined", one.origin);
  deepEqual(waited.logs, [{ level: "log", message: "hello" }]);
  const dropped = await execute("fetch(data + '/silent'); 1", one.origin);
  match(JSON.stringify(dropped.logs), /ended before http:\/\/127.0.0.1:\d+ answered/);
  const unread = await execute("(await fetch(data + '/drip')).status", two.origin);
  deepEqual([unread.value, unread.logs], [200, []]);
  await until(() => two.requests.at(-1).isClosed);
});

test("a session's network is its jobs' default, and a request ends with its job", async () => {
  const { session } = await daemon.call("session.open", { network: "web" });
  const options = { session, network: null };
  await valueOf("var short = await fetch(data), long = await fetch(data + '/endless'); 1", one.origin, options);
  const later = "[await short.text(), await long.text().catch((e) => e.cause.message), (await fetch(data)).status]";
  deepEqual(await valueOf(later, one.origin, options), ["hello", "The request ended with the job that made it.", 200]);
});

test("a rewound worker fetches, and serves only one network", async () => {
  const script = async (a) => (await (await fetch(`${a}/encoded?as=gzip&size=99`)).bytes()).length;
  const options = { tenant: "t", isolation: "tenant" };
  await until(async () => {
    const { value, stats } = await execute(script, one.origin, options);
    equal(value, 99);
    return stats.reused;
  });
  equal((await execute("1", null, { ...options, network: null })).stats.reused, false);
});
