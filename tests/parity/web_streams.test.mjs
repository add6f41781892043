import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";
import { execute, valueOf } from "./support/daemon.mjs";

sameAsNode("web streams pipe with backpressure, tee, fail and abort", async () => {
  const order = [];
  let next = 0;
  const source = new ReadableStream({
    pull: (stream) => (order.push("pull"), next < 3 ? stream.enqueue(next++) : stream.close()),
  });
  const double = new TransformStream({ transform: (chunk, stream) => stream.enqueue(chunk * 2) });
  const [left, right] = source.pipeThrough(double).tee();
  await left.pipeTo(
    new WritableStream({ write: (chunk) => void order.push(chunk) }, new CountQueuingStrategy({ highWaterMark: 2 })),
  );
  console.log(source);
  const aborted = new ReadableStream().pipeTo(new WritableStream(), { signal: AbortSignal.abort() });
  return [
    order,
    await Array.fromAsync(right),
    await aborted.catch(String),
    attempt(() => source.getReader({ mode: "x" })),
  ];
});

sameAsNode("a byte stream fills the reader's own buffer, of any class", async () => {
  const reader = new Blob(["abc", "def"]).stream().getReader({ mode: "byob" });
  console.log(
    await reader.read(new Uint16Array(1)),
    await reader.read(Buffer.alloc(4), { min: 4 }),
    await reader.read(new Uint8Array(1)),
  );
});

sameAsNode("text and compression streams carry a character that is cut in two", async () => {
  const results = [];
  for (const format of ["gzip", "deflate", "deflate-raw", "brotli"]) {
    const packed = ReadableStream.from(["a\ud83d", "\ude00é"])
      .pipeThrough(new TextEncoderStream())
      .pipeThrough(new CompressionStream(format));
    const bytes = await new Response(packed).bytes();
    const unpack = (source) => {
      const singles = ReadableStream.from(Array.from(source, (byte) => Uint8Array.of(byte)));
      const text = singles.pipeThrough(new DecompressionStream(format)).pipeThrough(new TextDecoderStream());
      return Array.fromAsync(text).then(
        (parts) => parts.join(""),
        ({ name }) => name,
      );
    };
    results.push([
      bytes.toHex(),
      await unpack(bytes),
      await unpack(bytes.subarray(0, -1)),
      await unpack([...bytes, 1]),
    ]);
  }
  return [results, thrownKind(() => new CompressionStream("zip"))];
});

test("a compression bomb in a stream ends as MEMORY", async () => {
  const inflate = (bomb) =>
    new Response(new Blob([bomb]).stream().pipeThrough(new DecompressionStream("gzip"))).bytes();
  const data = { $bytes: gzipSync(Buffer.alloc(64e6), { level: 1 }).toString("base64") };
  assert.equal((await execute(inflate, { data, limits: { memoryMb: 24 } })).error?.code, "MEMORY");
});

sameAsNode("Node's streams and the web's turn into each other", async () => {
  const { Readable, Writable } = require("stream");
  const { finished, pipeline } = require("stream/promises");
  const { arrayBuffer, blob, buffer } = require("stream/consumers");
  const parts = () => Readable.from([Buffer.from("a"), Buffer.from("é")]);
  const written = [];
  const sink = new WritableStream({ write: (chunk) => void written.push(`${chunk}`) });
  await pipeline(Readable.fromWeb(Readable.toWeb(parts())), Writable.fromWeb(sink));
  await finished(sink);
  console.log(await buffer(parts()), await arrayBuffer(parts()), await blob(parts()));
  return [written.join(""), require("stream/web").ReadableStream === ReadableStream];
});

sameAsNode("a Blob joins, slices and reads its parts, and a File has a name", async () => {
  const bytes = Uint8Array.of(33, 63);
  const blob = new Blob(["né\n", bytes, new Blob([bytes.buffer]), 12], { type: "Text/Plain" });
  bytes.fill(0);
  (await blob.bytes()).fill(0);
  const file = structuredClone(new File([blob], "a.txt", { lastModified: 5 }));
  console.log(blob, file);
  const cuts = [[], [1, 3], [3, 7], [-3], [5, 2], [99]].map((range) => blob.slice(...range).text());
  return [await Promise.all(cuts), await file.text(), require("buffer").Blob === Blob, attempt(() => new Blob("text"))];
});

test("to stop reading a Blob drops no work", async () => {
  const { value, logs } = await execute(`(await new Blob(["a", "b", "c"]).stream().getReader().read()).value[0]`);
  assert.deepEqual([value, logs], [97, []]);
});

test("a Blob in a job's value is its bytes", async () => {
  const value = await valueOf(() => ({
    blob: new Blob(["a", "b"]),
    file: new File([], "a"),
    fake: Object.create(Blob.prototype),
  }));
  assert.deepEqual(value, { blob: { $bytes: "YWI=" }, file: { $bytes: "" }, fake: {} });
});

sameAsNode("a stream is transferred, and is not cloned", async () => {
  const stream = ReadableStream.from([{ a: 1 }, 2]);
  const refusals = [stream, new URL("a:b"), new MessageChannel().port1].map((value) =>
    thrownKind(() => structuredClone(value)),
  );
  const { moved } = structuredClone({ moved: stream }, { transfer: [stream] });
  return [refusals, stream.locked, await Array.fromAsync(moved)];
});
