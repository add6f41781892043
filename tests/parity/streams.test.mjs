import { attempt, sameAsNode } from "./support/compare.mjs";

sameAsNode("an emitter calls, awaits and iterates its listeners", async () => {
  const EventEmitter = require("events");
  const bus = new (class Bus extends EventEmitter {})();
  const seen = [];
  bus.on("a", (...values) => seen.push(values)).prependOnceListener("a", () => seen.push("first"));
  const emitted = [bus.emit("a", 1, 2), bus.emit("a"), bus.emit("b")];
  setTimeout(() => ["x", "x", "end"].forEach((name, index) => bus.emit(name, index)));
  const [first, all] = await Promise.all([
    EventEmitter.once(bus, "x"),
    Array.fromAsync(EventEmitter.on(bus, "x", { close: ["end"] })),
  ]);
  const target = new EventTarget();
  setTimeout(() => target.dispatchEvent(new Event("ping")));
  console.log(bus);
  return [
    [seen, emitted, first, all, (await EventEmitter.once(target, "ping"))[0].type],
    await EventEmitter.once(bus, "never", { signal: AbortSignal.abort() }).catch(String),
    [() => bus.emit("error", "text"), () => bus.on("a", 1)].map(attempt),
  ];
});

sameAsNode("a pipeline keeps Node's order of events, with backpressure", async () => {
  const { Readable, Transform, Writable } = require("stream");
  const order = [];
  const streams = [
    Readable.from(["ab", "cd", "ef"], { objectMode: false, highWaterMark: 1 }),
    new Transform({ highWaterMark: 1, transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) }),
    new Writable({ highWaterMark: 1, write: (chunk, _, done) => setImmediate(done, null, order.push(`${chunk}`)) }),
  ];
  for (const [index, stream] of streams.entries()) {
    for (const event of ["pause", "resume", "drain", "end", "finish", "close"]) {
      stream.on(event, () => order.push(`${index} ${event}`));
    }
  }
  await require("stream/promises").pipeline(streams);
  return order;
});

sameAsNode("streams fail, abort, compose and are consumed", async () => {
  const { compose, Duplex, PassThrough, Readable } = require("stream");
  const { finished, pipeline } = require("stream/promises");
  const { arrayBuffer, buffer, json, text } = require("stream/consumers");
  const codeOf = ({ code, message }) => code ?? message;
  const halves = () => Readable.from([Buffer.from('"é').subarray(0, 2), Buffer.from('é"').subarray(1)]);
  async function* shout(source) {
    for await (const part of source) yield `${part}!`;
  }
  return [
    [
      await json(halves()),
      await text(halves()),
      await buffer(halves()).then(String),
      (await arrayBuffer(halves())).byteLength,
    ],
    await halves().setEncoding("utf8").toArray(),
    await Readable.from([1, 2, 3, 4])
      .map(async (n) => n * 2, { concurrency: 2 })
      .drop(1)
      .take(2)
      .toArray(),
    await text(compose(Readable.from(["a"]), shout, Duplex.from(shout))),
    await pipeline(halves(), () => Promise.reject(new Error("broken"))).catch(codeOf),
    await pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() }).catch(codeOf),
    await finished(new PassThrough().destroy()).catch(codeOf),
    attempt(() => new PassThrough().write(1)),
  ];
});

sameAsNode("StringDecoder holds back a character that is cut", () => {
  const { StringDecoder } = require("string_decoder");
  const bytes = Buffer.concat([Buffer.from("aé€😀"), Buffer.from("😀", "utf16le"), Buffer.of(0xe2, 0x41, 0xf0, 0x9f)]);
  return ["utf8", "utf16le", "base64", "base64url", "hex", "latin1"].flatMap((encoding) =>
    [1, 2, 3, 5].map((size) => {
      const decoder = new StringDecoder(encoding);
      const parts = [];
      for (let at = 0; at < bytes.length; at += size) parts.push(decoder.write(bytes.subarray(at, at + size)));
      const last = decoder.end();
      return encoding === "utf16le" ? parts.join("") + last : [...parts, last];
    }),
  );
});

sameAsNode("readline splits lines and asks questions", async () => {
  const { PassThrough, Readable } = require("stream");
  const input = Readable.from(["a\r", "\nb\n\n", Buffer.from("é")]);
  const lines = await Array.fromAsync(require("readline").createInterface({ input, crlfDelay: Infinity }));
  const [keys, output] = [new PassThrough(), new PassThrough()];
  const asker = require("readline/promises").createInterface({ input: keys, output });
  const answer = asker.question("Name? ");
  keys.end("Ada\n");
  return [lines, await answer, `${output.read()}`];
});

sameAsNode("timers/promises waits, repeats and is aborted", async () => {
  const { scheduler, setImmediate, setInterval, setTimeout } = require("timers/promises");
  const ticks = [];
  for await (const value of setInterval(1, "tick")) if (ticks.push(value) === 2) break;
  const controller = new AbortController();
  const aborted = setTimeout(1e6, 0, { signal: controller.signal }).catch(({ name, code, cause }) => [
    name,
    code,
    cause,
  ]);
  await scheduler.wait(1);
  await scheduler.yield();
  controller.abort("why");
  return [
    ticks,
    await aborted,
    await setTimeout(1, "a"),
    await setImmediate("b"),
    require("timers").promises.setTimeout === setTimeout,
  ];
});
