import assert from "node:assert/strict";
import { test } from "node:test";
import * as zlib from "node:zlib";
import { sameAsNode } from "./support/compare.mjs";
import { execute, valueOf } from "./support/daemon.mjs";

sameAsNode("every format gives Node's bytes, in every form", async () => {
  const zlib = require("zlib");
  const { promisify } = require("util");
  const { Readable } = require("stream");
  const text = Array.from({ length: 9000 }, (_, index) => (index * index) % 9973).join(" é ");
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  const results = [];
  for (const [pack, unpack] of [
    ["gzip", "gunzip"],
    ["gzip", "unzip"],
    ["deflate", "inflate"],
    ["deflate", "unzip"],
    ["deflateRaw", "inflateRaw"],
    ["brotliCompress", "brotliDecompress"],
    ["zstdCompress", "zstdDecompress"],
  ]) {
    const packed = zlib[`${pack}Sync`](text);
    const streamed = Readable.from([text.slice(0, 99), text.slice(99)])
      .pipe(zlib[`create${capital(pack)}`]({ chunkSize: 999 }))
      .pipe(zlib[`create${capital(unpack)}`]());
    const copies = [
      Buffer.concat(await streamed.toArray()),
      zlib[`${unpack}Sync`](packed),
      await promisify(zlib[unpack])(packed),
    ];
    results.push([
      zlib.crc32(packed),
      zlib[`${pack}Sync`]("").toString("hex"),
      copies.map((copy) => `${copy}` === text),
    ]);
  }
  return results;
});

sameAsNode("options, dictionaries, flushes and joined members work", async () => {
  const zlib = require("zlib");
  const { constants } = zlib;
  const text = "to be or not to be ".repeat(20);
  const dictionary = Buffer.from("not to be");
  const stream = zlib.createDeflate();
  stream.write(text);
  await new Promise((done) => stream.params(0, constants.Z_DEFAULT_STRATEGY, done));
  stream.write("stored");
  await new Promise((done) => stream.flush(done));
  return [
    stream.read(),
    zlib.gzipSync(text, { level: 1, strategy: constants.Z_RLE, windowBits: 9 }),
    zlib.deflateSync(new DataView(new ArrayBuffer(9), 2), { dictionary }),
    zlib.inflateSync(zlib.deflateSync(text, { dictionary }), { dictionary }),
    zlib.inflateRawSync(zlib.deflateRawSync(text, { dictionary }), { dictionary }),
    zlib.brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } }),
    zlib.zstdCompressSync(text, {
      params: { [constants.ZSTD_c_compressionLevel]: -3, [constants.ZSTD_c_checksumFlag]: 1 },
    }),
    zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), zlib.gzipSync("b"), Buffer.alloc(4)])),
    zlib.zstdDecompressSync(Buffer.concat([zlib.zstdCompressSync("a"), zlib.zstdCompressSync("b")])),
    zlib.gunzipSync(zlib.gzipSync(text).subarray(0, 25), { finishFlush: constants.Z_SYNC_FLUSH }),
  ].map((bytes) => bytes.toString("hex"));
});

sameAsNode("bad input fails with Node's code and message", async () => {
  const zlib = require("zlib");
  const detailsOf = ({ name, code, errno, message }) => ({ name, code, errno, message });
  const corrupt = zlib.gzipSync("text");
  corrupt[corrupt.length - 6] ^= 1;
  const failures = [
    () => zlib.gunzipSync("plain text"),
    () => zlib.gunzipSync(""),
    () => zlib.gunzipSync(corrupt),
    () => zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), Buffer.from("junk")])),
    () => zlib.inflateSync(zlib.deflateSync("text").subarray(0, 6)),
    () => zlib.inflateSync(zlib.deflateSync("text", { dictionary: Buffer.from("t") })),
    () => zlib.brotliDecompressSync("plain text"),
    () => zlib.brotliDecompressSync(zlib.brotliCompressSync("text").subarray(0, 4)),
    () => zlib.zstdDecompressSync("plain text"),
    () => zlib.zstdDecompressSync(zlib.zstdCompressSync("some text").subarray(0, 12)),
    () => zlib.gunzipSync(zlib.gzipSync("text"), { maxOutputLength: 3 }),
    () => zlib.zstdCompressSync("text", { pledgedSrcSize: 9 }),
    () => zlib.gzipSync(1),
    () => zlib.gzipSync("", { level: 10 }),
    () => require("util").promisify(zlib.gunzip)(corrupt),
  ];
  return Promise.all(failures.map((action) => Promise.try(action).then(String, detailsOf)));
});

const zeros = Buffer.alloc(200 * 2 ** 20);
const QUICK = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };
for (const [unpack, pack] of Object.entries({
  gunzipSync: () => zlib.gzipSync(zeros, { level: 1 }),
  brotliDecompressSync: () => zlib.brotliCompressSync(zeros, QUICK),
  zstdDecompress: () => zlib.zstdCompressSync(zeros),
})) {
  test(`a bomb in ${unpack} ends as MEMORY`, async () => {
    const data = { $bytes: pack().toString("base64") };
    const code = `require("zlib").${unpack}(data${unpack.endsWith("Sync") ? "" : ", console.log"})`;
    assert.equal((await execute(code, { data, limits: { memoryMb: 32 } })).error?.code, "MEMORY");
  });
}

test("a compressor's own memory counts, and one that is dropped gives it back", async () => {
  const open = `const zlib = require("zlib"), kept = [];
    for (let n = 0; n < 400; n++) { const stream = zlib.createGzip(); if (data) kept.push(stream); } "done"`;
  assert.equal(await valueOf(open, { data: false, limits: { memoryMb: 32 } }), "done");
  assert.equal((await execute(open, { data: true, limits: { memoryMb: 32 } })).error?.code, "MEMORY");
});

test("asking Zstandard for threads starts none", async () => {
  const pack = () => {
    const zlib = require("zlib");
    const packed = zlib.zstdCompressSync(Buffer.alloc(4e6), { params: { [zlib.constants.ZSTD_c_nbWorkers]: 2 } });
    return zlib.zstdDecompressSync(packed).length;
  };
  assert.equal(await valueOf(pack), 4e6);
});
