// A web route that runs the posted script and returns the PDF that it makes.
//   SANDBOXD_PROGRAM=build/bin/sandboxd node examples/pdf_route.mjs &
//   curl --data-binary @examples/invoice.js 'localhost:8080/pdf?customer=Ada' -o invoice.pdf
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Sandbox } from "sandboxd";

const LONGEST_SCRIPT = 512 * 1024;

// Leave `private` out to use the host's daemon.
const sandbox = new Sandbox({ private: true, profile: "documents", limits: { timeoutMs: 20_000 } });

// The profile and the limits are our choice too, so the script is not to blame when the daemon refuses them.
const isOurFault = ({ code, isSystemError, retryable }) =>
  isSystemError || retryable || code === "NOT_FOUND" || code === "INVALID_REQUEST";

async function route(request, response) {
  const fail = (status, error) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  const url = new URL(request.url, "http://localhost");
  if (request.method !== "POST" || url.pathname !== "/pdf") return fail(404, { message: "POST a script to /pdf." });
  if (!(Number(request.headers["content-length"]) <= LONGEST_SCRIPT)) {
    return fail(413, { message: `Send a Content-Length of at most ${LONGEST_SCRIPT}.` });
  }

  // A visitor who leaves takes the job along.
  const visit = new AbortController();
  response.on("close", () => visit.abort());
  const data = Object.fromEntries(url.searchParams);
  const outcome = await sandbox.execute(await text(request), data, { signal: visit.signal });

  if (!outcome.ok && isOurFault(outcome.error)) {
    console.error(outcome.jobId, outcome.error);
    return fail(500, { message: "The fault is ours, not the script's." });
  }
  if (!outcome.ok) return fail(422, outcome.error);
  if (!(outcome.value instanceof Uint8Array) || String(outcome.value.subarray(0, 5)) !== "%PDF-") {
    return fail(422, { message: "The script must return the bytes of a PDF." });
  }
  response.writeHead(200, { "content-type": "application/pdf" }).end(outcome.value);
}

const server = createServer((request, response) => route(request, response).catch(() => response.destroy()));
server.listen(process.env.PORT ?? 8080, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
