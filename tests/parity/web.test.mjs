import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";

sameAsNode("structuredClone copies cycles and the built-in types", () => {
  const original = {
    date: new Date(5),
    map: new Map([[1, new Set([2n])]]),
    pattern: /a/g,
    bytes: new Uint16Array([1, 2]),
    point: new (class {
      x = -0;
    })(),
  };
  original.self = original;
  const copy = structuredClone(original);
  console.log(copy);
  const error = structuredClone(new RangeError("far", { cause: 1 }));
  const shared = new Int32Array(new SharedArrayBuffer(4));
  structuredClone(shared)[0] = 7;
  return [copy !== original, copy.self === copy, error instanceof RangeError, error.message, error.cause, shared[0]];
});

sameAsNode("structuredClone transfers buffers, and refuses what it cannot copy", () => {
  const buffer = new Uint8Array([1, 2]).buffer;
  console.log(structuredClone({ buffer }, { transfer: [buffer] }), buffer.detached);
  let deep = [];
  for (let depth = 0; depth < 100_000; depth++) deep = [deep];
  return [
    ...[() => 1, Symbol("s"), new WeakMap(), Promise.resolve(), buffer].map((value) =>
      attempt(() => structuredClone({ value })),
    ),
    attempt(() =>
      structuredClone({
        get a() {
          throw new SyntaxError("from a getter");
        },
      }),
    ),
    attempt(() => structuredClone(deep)),
    thrownKind(() => structuredClone(1, { transfer: [{}] })),
    thrownKind(() => structuredClone()),
  ];
});

sameAsNode("TextEncoder writes UTF-8", () => {
  const encoder = new TextEncoder();
  console.log(encoder.encode("aé€😀\ud800"), encoder.encode(), encoder.encode(12), encoder.encoding);
  for (const size of [0, 2, 7, 10, 20]) console.log(encoder.encodeInto("aé€😀\ud800", new Uint8Array(size)));
  return thrownKind(() => encoder.encodeInto("a", []));
});

sameAsNode("TextDecoder reads faulty, streamed and legacy text", () => {
  const decode = (bytes, ...setup) => attempt(() => new TextDecoder(...setup).decode(new Uint8Array(bytes)));
  const streaming = new TextDecoder();
  const detached = new Uint8Array(4);
  detached.buffer.transfer();
  return [
    decode([0xef, 0xbb, 0xbf, 0x61]),
    decode([0xef, 0xbb, 0xbf, 0x61], "UTF8", { ignoreBOM: true }),
    decode([0x61, 0xf0, 0x9f, 0x62, 0xc0, 0x80, 0xed, 0xa0, 0x80, 0xe2]),
    decode([0xff], "utf-8", { fatal: true }),
    decode([0xef, 0xbf, 0xbd], "utf-8", { fatal: true }),
    decode([0x80, 0xe9], "windows-1252"),
    decode([0xff, 0xfe, 0x61, 0], "utf-16le"),
    decode([0x93, 0xfa, 0x96, 0x7b], "shift_jis"),
    decode([0xc4, 0xe3], "gbk"),
    decode([], "klingon"),
    new TextDecoder("latin1").encoding,
    [...new TextEncoder().encode("€😀")].map((byte) => streaming.decode(Uint8Array.of(byte), { stream: true })),
    streaming.decode(),
    new TextDecoder().decode(new DataView(new Uint8Array([97, 98, 99]).buffer, 1, 1)),
    new TextDecoder().decode(detached),
    thrownKind(() => new TextDecoder().decode("text")),
  ];
});

sameAsNode("atob and btoa take and refuse what Node's do", () => [
  ...["aGk=", "aGk", " a G\nk= ", "", "/w==", "a", "a$==", "aGk==", "-_-_", null].map((text) =>
    attempt(() => atob(text)),
  ),
  ...["hi", "ÿ\0", "", "€", 12].map((text) => attempt(() => btoa(text))),
  thrownKind(() => atob()),
]);

sameAsNode("URL parses, resolves and changes addresses", () => {
  const url = new URL("HTTPS://user:p%40ss@Example.COM:443/a/../b c/é?q=a%20b&q=2#frag ment");
  console.log(url);
  url.port = "8080";
  url.pathname += "/ü";
  url.searchParams.append("z", "1 + 1");
  const addresses = [
    "http://münchen.de",
    "http://xn--mnchen-3ya.de",
    "http://0x7f.1",
    "http://[::ffff:1.2.3.4]",
    "data:,a b",
    "file:///C|/x",
    "http://a_b.com",
    "http://ex%41mple.com",
    "http://a b",
    "nowhere",
  ];
  return [
    url,
    ...addresses.map((address) => attempt(() => new URL(address).href)),
    new URL("../x?y", "https://a.example/b/c/d").href,
    attempt(() => new URL("x", "no base")),
    [URL.canParse("a:b"), URL.canParse("b"), URL.parse("b"), `${URL.parse("/b", "http://a")}`, url instanceof URL],
  ];
});

sameAsNode("URLSearchParams keeps order and encodes forms", () => {
  const parameters = new URLSearchParams("?b=2&a=1&b=%F0%9F%98%80&c&d=%zz+%ff");
  parameters.sort();
  parameters.delete("b", "2");
  parameters.set("e", "&= é~*");
  console.log(parameters, new URLSearchParams(), { nested: new URLSearchParams({ a: 1 }) });
  return [
    `${parameters}`,
    [...parameters],
    parameters.size,
    parameters.get("x"),
    `${new URLSearchParams(new Map([["k", "v"]]))}`,
  ];
});

sameAsNode("web crypto gives random values and digests", async () => {
  const data = new TextEncoder().encode("abc");
  const hex = async (algorithm, input) => new Uint8Array(await crypto.subtle.digest(algorithm, input)).toHex();
  const words = new Uint32Array(12);
  crypto.getRandomValues(words.subarray(4, 8));
  return [
    await Promise.all(["SHA-1", "sha-256", "SHA-384", { name: "SHA-512" }].map((algorithm) => hex(algorithm, data))),
    await hex("SHA-256", data.buffer),
    await hex("MD5", data).catch((error) => error.name),
    await hex("SHA-256", "text").catch((error) => error.code),
    [0, 4, 8].map((start) => words.subarray(start, start + 4).some(Boolean)),
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
    [new Float32Array(1), new Uint8Array(65_537), []].map((array) => thrownKind(() => crypto.getRandomValues(array))),
  ];
});

sameAsNode("signals abort once, with a reason, alone and combined", async () => {
  const seen = [];
  const controller = new AbortController();
  const { signal } = controller;
  const either = AbortSignal.any([signal, new AbortController().signal]);
  signal.addEventListener("abort", (event) => seen.push([event.type, event.target === signal, either.aborted]));
  signal.onabort = () => seen.push("replaced");
  signal.onabort = () => seen.push("onabort");
  either.addEventListener("abort", () => seen.push("either"));
  console.log(controller);
  controller.abort();
  controller.abort("again");
  console.log(signal);
  const timeout = AbortSignal.timeout(1);
  await new Promise((done) => setTimeout(done, 10));
  return [
    seen,
    [signal, either, timeout].map((each) => attempt(() => each.throwIfAborted())),
    [
      signal.reason instanceof DOMException,
      signal.reason instanceof Error,
      `${signal.reason}`,
      AbortSignal.abort(0).reason,
    ],
    attempt(() => new AbortSignal()),
  ];
});

sameAsNode("event listeners are added, removed and stopped", () => {
  const seen = [];
  const target = new (class extends EventTarget {})();
  const controller = new AbortController();
  const twice = (event) => seen.push(event.detail);
  const removed = () => seen.push("removed during the dispatch");
  target.addEventListener("x", twice);
  target.addEventListener("x", twice);
  target.addEventListener("x", () => target.removeEventListener("x", removed));
  target.addEventListener("x", removed);
  target.addEventListener("x", { handleEvent: (event) => event.preventDefault() }, { once: true });
  target.addEventListener("x", (event) => event.stopImmediatePropagation(), { signal: controller.signal });
  target.addEventListener("x", () => seen.push("last"));
  seen.push(target.dispatchEvent(new CustomEvent("x", { detail: 1, cancelable: true })));
  controller.abort();
  seen.push(target.dispatchEvent(new CustomEvent("x", { detail: 2, cancelable: true })));
  return [seen, thrownKind(() => target.dispatchEvent({ type: "x" }))];
});

sameAsNode("a DOMException has a name, a code and a cause", () => {
  const error = new DOMException("no", { name: "NotFoundError", cause: 1 });
  return [
    error.name,
    error.code,
    error.cause,
    error.stack.split("\n")[0],
    new DOMException().name,
    DOMException.ABORT_ERR,
  ];
});
