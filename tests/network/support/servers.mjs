// Servers on loopback. Each records what it is asked, and keeps no process alive.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import * as zlib from "node:zlib";

const ENCODERS = {
  gzip: zlib.gzipSync,
  deflate: zlib.deflateSync,
  raw: zlib.deflateRawSync,
  br: zlib.brotliCompressSync,
  zstd: zlib.zstdCompressSync,
};

/** Bytes in which a piece that is lost, repeated or out of place shows. */
export const pattern = (size) => Buffer.alloc(size, Buffer.from(Array.from({ length: 251 }, (_, index) => index)));

const ROUTES = {
  async echo(request, response) {
    const { method, url, headers, httpVersion } = request;
    const body = (await buffer(request)).toString("latin1");
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ method, url, headers, httpVersion, body }));
  },
  async mirror(request, response) {
    const body = await buffer(request);
    response.writeHead(200, { "content-type": request.headers["content-type"] ?? "a/b" }).end(body);
  },
  text: (_, response, { value = "hello" }) => response.end(value),
  status: (_, response, { code }) =>
    response.writeHead(code, "As Asked", { "set-cookie": ["a=1", "b=2"], "x-two": ["1", "2"], "x-none": "" }).end(),
  bytes: (_, response, { size }) => response.end(pattern(Number(size))),
  encoded(_, response, { as, size = 100_000 }) {
    const body = as.split(",").reduce((bytes, coding) => ENCODERS[coding](bytes), pattern(Number(size)));
    response.writeHead(200, { "content-encoding": as.replace("raw", "deflate") }).end(body);
  },
  redirect: (request, response, { code = 302, to = request.url }) =>
    response.writeHead(code, { location: to }).end("moved"),
  hints(_, response) {
    response.writeEarlyHints({ link: "</a>; rel=preload" });
    response.end("after hints");
  },
  early: (_, response) => response.writeHead(413).end("too much"),
  silent() {},
  drip: (_, response) => response.write("first"),
  endless({ seen }, response) {
    const piece = pattern(65536);
    const fill = () => {
      do seen.bytes += piece.length;
      while (response.write(piece));
    };
    response.on("drain", fill);
    fill();
  },
  headers: (_, response) =>
    response
      .writeHead(200, Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`x-${n}`, "x".repeat(1000)])))
      .end(),
  cut: ({ socket }, response) => response.writeHead(200, { "content-length": 100 }).write("part", () => socket.end()),
  hangup: ({ socket }) => socket.end(),
  garbage: ({ socket }) => socket.end("SSH-2.0-OpenSSH\r\n"),
};

/** With `tls` it speaks HTTP/2 and 1.1. `requests` has each one's method, url, headers and client port. */
export async function startServer({ address = "127.0.0.1", tls, routes } = {}) {
  const requests = [];
  const serve = async (request, response) => {
    const { method, url, headers, socket } = request;
    request.seen = { method, url, headers, port: socket.remotePort, bytes: 0, isClosed: false };
    requests.push(request.seen);
    response.on("close", () => (request.seen.isClosed = true));
    const { pathname, searchParams } = new URL(url, "http://a");
    const route = { ...ROUTES, ...routes }[pathname.split("/").at(-1)] ?? ROUTES.text;
    await Promise.try(route, request, response, Object.fromEntries(searchParams)).catch(() => {});
  };
  const server = tls
    ? createSecureServer({ ...tls, allowHTTP1: true, maxSessionMemory: 500 }, serve)
    : createServer(serve);
  const state = { connections: 0 };
  server.on("connection", (socket) => (state.connections++, socket.unref()));
  await once(server.listen(0, address).unref(), "listening");
  const { port } = server.address();
  return Object.assign(state, { server, port, requests, origin: `http${tls ? "s" : ""}://${address}:${port}` });
}

/** Answers A queries from `zone`, whose values are lists of addresses. Nothing may be cached, and
 * names beneath `silent` get no answer. */
export async function startNameServer(zone) {
  const names = [];
  const socket = createSocket("udp4", (query, { address, port }) => {
    const labels = [];
    let end = 12;
    for (; query[end] > 0; end += query[end] + 1) labels.push(query.toString("latin1", end + 1, end + 1 + query[end]));
    const name = labels.join(".").toLowerCase();
    names.push(name);
    if (name.includes(".silent.")) return;
    const records = (query.readUInt16BE(end + 1) === 1 ? (zone[name] ?? []) : []).map((each) =>
      Buffer.from([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...each.split(".")]),
    );
    const header = Buffer.from([
      query[0],
      query[1],
      0x81,
      zone[name] ? 0x80 : 0x83,
      0,
      1,
      0,
      records.length,
      0,
      0,
      0,
      0,
    ]);
    socket.send(Buffer.concat([header, query.subarray(12, end + 5), ...records]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1").unref(), "listening");
  return { names, address: `127.0.0.1:${socket.address().port}` };
}
