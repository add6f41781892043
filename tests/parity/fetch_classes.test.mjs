import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode } from "./support/compare.mjs";
import { valueOf } from "./support/daemon.mjs";

sameAsNode("Headers combine, sort and refuse what cannot be sent", () => {
  const headers = new Headers({ "X-B": " 1\t", Accept: "a" });
  for (const name of ["x-b", "Set-Cookie", "set-cookie", "Cookie", "cookie"]) headers.append(name, 2);
  console.log(headers);
  const seen = [];
  for (const [name] of headers) seen.push(name, headers.delete("x-b"));
  return [
    [...new Headers(headers)],
    [seen, headers.getSetCookie(), headers.get("ACCEPT"), headers.get("none"), `${headers.keys()}`],
    [
      ["a b", "1"],
      ["a", "1\r\nb: 2"],
      ["a", "\0"],
      ["a", "€"],
    ].map((pair) => attempt(() => headers.append(...pair))),
    [null, [["a"]], ["ab"], 1].map((init) => attempt(() => new Headers(init)).name),
    attempt(() => Response.error().headers.set("a", "b")),
  ];
});

sameAsNode("a body takes every kind of source, and is read once", async () => {
  async function* parts() {
    yield Uint8Array.of(97);
  }
  const sources = [
    "\ufeffé\ud800",
    null,
    12,
    {},
    Uint8Array.of(97, 98).subarray(1),
    new ArrayBuffer(1),
    new URLSearchParams({ a: "b c" }),
  ];
  sources.push(new Blob(["a"], { type: "a/b" }), new File([], "a"), new Blob(["a", "b"]).stream(), parts());
  const results = [];
  for (const source of sources) {
    const response = new Response(source);
    const copy = response.clone();
    const { size, type } = await copy.blob();
    results.push([response.bodyUsed, await response.text(), response.bodyUsed, response.body?.locked, size, type]);
    results.push([...response.headers], await response.text().catch(String), attempt(() => response.clone()).name);
  }
  return results;
});

sameAsNode("a body keeps its own bytes, and passes a stream's fault on", async () => {
  const bytes = Uint8Array.of(1);
  const response = new Response(bytes);
  bytes[0] = 2;
  (await response.clone().bytes())[0] = 3;
  new Uint8Array(await response.clone().arrayBuffer())[0] = 4;
  const locked = new Response("a");
  locked.body.getReader();
  const failing = new ReadableStream({ pull: (stream) => stream.error(new RangeError("broken")) });
  const faulty = [locked, new Response(failing), new Response(ReadableStream.from(["text"])), new Response("{")];
  return [
    [...(await response.bytes())],
    await Promise.all(faulty.map((each) => each.json().catch(({ name }) => name))),
  ];
});

sameAsNode("a Response has a status, and is made in four ways", async () => {
  const made = [
    new Response(),
    new Response("a", { status: 404, statusText: "No" }),
    Response.json({ a: 1 }, { status: 201 }),
  ];
  made.push(Response.error(), Response.redirect("https://a.example/é", 301));
  console.log(made[0]);
  return [
    made.map(({ status, statusText, ok, type, url, redirected, headers }) => [
      status,
      statusText,
      ok,
      type,
      url,
      redirected,
      [...headers],
    ]),
    await Promise.all(made.slice(0, 2).map((response) => Array.fromAsync(response.textStream()))),
    await made[2].json(),
    [{ status: 199 }, { status: 600 }, { status: 204 }, { statusText: "\n" }].map((init) =>
      attempt(() => new Response("a", init)),
    ),
    [() => Response.json(undefined), () => Response.redirect("/a"), () => Response.redirect("a:b", 200)].map(attempt),
  ];
});

sameAsNode("a Request takes over another's body and follows its signal", async () => {
  const controller = new AbortController();
  const first = new Request("https://a.example/x/../y#z", {
    method: "post",
    body: "a",
    signal: controller.signal,
    redirect: "manual",
  });
  const second = new Request(first, { method: "patch", credentials: "omit" });
  const third = second.clone();
  third.headers.set("a", "b");
  controller.abort("why");
  console.log(new Request("a:b"));
  const inits = [
    { body: "a" },
    { method: "TRACE" },
    { method: "a b" },
    { mode: "navigate" },
    { cache: "only-if-cached" },
    { signal: {} },
  ];
  inits.push({ method: "PUT", body: new ReadableStream() }, { method: "PUT", mode: "no-cors" }, { window: 1 });
  return [
    [first, second, third].map(({ method, url, bodyUsed, redirect, credentials, signal, headers }) => [
      [method, url, bodyUsed, redirect, credentials, signal.reason, [...headers]],
    ]),
    [await second.text(), await third.text()],
    inits.map((init) => attempt(() => new Request("https://a.example", init)).name),
    ["/relative", "https://user:secret@a.example"].map((url) => attempt(() => new Request(url))),
    attempt(() => new Request(first)).name,
  ];
});

sameAsNode("FormData keeps its order, and survives being sent", async () => {
  const form = new FormData();
  for (const [name, value] of [
    ["a", 1],
    ['b"\né', "x\ny"],
    ["a", 2],
    ["c", 3],
  ])
    form.append(name, value);
  form.set("a", "first");
  form.delete("c");
  console.log(form);
  form.append("blob", new Blob([Uint8Array.of(255, 13, 10, 45, 45)]));
  form.append("file", new File(["a"], "old", { type: "a/b" }), 'é".txt');
  const show = (entries) =>
    Array.fromAsync(entries, async ([name, value]) => [
      name,
      value.name ? [value.name, value.type, [...(await value.bytes())]] : value,
    ]);
  const response = new Response(form);
  const boundary = response.headers.get("content-type").split("=")[1];
  return [
    await show(form),
    await show(await response.clone().formData()),
    (await response.text()).replaceAll(boundary, "-"),
    await show(await new Response(new URLSearchParams("??a=%C3%A9&b")).formData()),
    attempt(() => form.append("a", "text", "name")).name,
  ];
});

sameAsNode("multipart bodies from elsewhere are read, or refused", () => {
  const part = 'Content-Disposition: form-data; name="a"';
  const bodies = [
    `--x\r\n${part}\r\n\r\n1\r\n--x--`,
    `\r\n--x\r\n${part}\r\n\r\n\r\n--x--\r\n`,
    `--x\r\ncontent-disposition: form-data; name=a\r\nContent-Transfer-Encoding: base64\r\n\r\naGk=\r\n--x--`,
    "--x--",
    `--x\r\n${part}\r\n\r\n1`,
    `--x\r\nContent-Type: a/b\r\n\r\n1\r\n--x--`,
    "",
  ];
  const read = (body, type) =>
    new Response(body, { headers: { "content-type": type } }).formData().then(Array.from, ({ name }) => name);
  return Promise.all([
    ...bodies.map((body) => read(body, 'Multipart/Form-Data; boundary="x"')),
    ...["multipart/form-data", "text/plain"].map((type) => read(bodies[0], type)),
  ]);
});

sameAsNode("WebAssembly compiles a Response of the right type", async () => {
  const respond = (type, status) =>
    new Response(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0), { status, headers: { "content-type": type } });
  const sources = [
    Promise.resolve(respond("application/wasm")),
    respond("text/plain"),
    respond("application/wasm", 404),
    1,
  ];
  return [
    await Promise.all(sources.map((source) => WebAssembly.compileStreaming(source).then(String, ({ name }) => name))),
    Object.keys(await WebAssembly.instantiateStreaming(respond("application/wasm"))).sort(),
  ];
});

test("a header of many spaces is trimmed, and does not use up the job's time", async () => {
  assert.equal(await valueOf(() => new Headers({ a: `b${" ".repeat(2e6)}c ` }).get("a").length), 2e6 + 2);
});
