import { deepEqual, equal, match } from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { fileWith, startScene } from "../network/support/scene.mjs";
import { newFolder, root } from "../support/processes.mjs";
import { speaking } from "./support/daemon.mjs";
import { GIT_ENV, NATIVE_ENV, runNative } from "./support/scripts.mjs";

const TOKEN = "Bearer sesame";
const repositories = newFolder();

function bash(script) {
  const { status, stdout, stderr } = runNative("bash", ["-ec", script], repositories);
  equal(status, 0, stderr);
  return stdout;
}

bash(`git init -q -b main work; cd work; mkdir d; echo é > d/a; echo 'echo hi' > run; chmod +x run; git add .; git commit -qm first
  git tag -a v1 -m one; git branch side; echo 2 > b; git add b; git commit -qm second
  git clone -q --bare . ../a.git; git -C ../a.git config http.receivepack true; git init -q --bare ../empty.git`);

function serveGit({ method, url, headers }, body, response) {
  const [path, query = ""] = url.split("?");
  const request = {
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers["content-type"],
  };
  const env = { ...NATIVE_ENV, ...request, GIT_PROJECT_ROOT: repositories, GIT_HTTP_EXPORT_ALL: "1" };
  const { stdout } = spawnSync("git", ["http-backend"], { env, input: body });
  const end = stdout.indexOf("\r\n\r\n");
  const head = Object.fromEntries(
    stdout
      .toString("latin1", 0, end)
      .split("\r\n")
      .map((line) => line.split(": ")),
  );
  response.writeHead(parseInt(head.Status ?? "200"), head).end(stdout.subarray(end + 4));
}

let busyRequests = 0;
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  const { method, url, headers } = request;
  if (headers.authorization !== TOKEN) return response.writeHead(401).end();
  if (url.includes(".git/")) return serveGit(request, body, response);
  if (url === "/moved") return response.writeHead(302, { location: "/here" }).end();
  if (url === "/missing") return response.writeHead(404).end("no");
  if (url === "/never") return;
  if (url === "/mirror") return response.end(body);
  if (url === "/busy") return response.writeHead(++busyRequests < 3 ? 503 : 200).end(`${busyRequests}`);
  response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(JSON.stringify([method, url, `${body}`])));
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

const secrets = { token: { origin, header: "Authorization", file: fileWith(TOKEN) } };
const { daemon } = await startScene({
  ours: { allow: [`${origin}/`], secrets },
  narrow: { allow: [`${origin}/only/`] },
});
const [python, shell] = ["python", "shell"].map((language) => speaking(daemon, language));
const online = { network: "ours", env: { ...GIT_ENV, URL: origin } };

test("urllib and requests go through the broker", async () => {
  const code = `import json, os, requests, urllib.error, urllib.request
url = os.environ["URL"]
found = [json.load(urllib.request.urlopen(url + "/moved")), json.load(urllib.request.urlopen(url, "é".encode()))]
found += [requests.post(url, params={"q": "é"}, json=[1]).json(), requests.put(url, data=iter([b"a", b"b"])).json()]
found += [requests.get(url + "/moved").history[0].status_code, requests.head(url).status_code]
try: urllib.request.urlopen(url + "/missing")
except urllib.error.HTTPError as error: found.append([error.code, error.read().decode()])
try: requests.get(url + "/never", timeout=0.05)
except requests.Timeout: found.append("late")
found`;
  deepEqual(await python.valueOf(code, online), [
    ["GET", "/here", ""],
    ["POST", "/", "é"],
    ["POST", "/?q=%C3%A9", "[1]"],
    ["PUT", "/", "ab"],
    302,
    200,
    [404, "no"],
    "late",
  ]);
});

test("a refused request says why, in each language", async () => {
  for (const [network, reason] of [
    [undefined, /network/],
    ["narrow", /\/only\//],
  ]) {
    for (const call of ["import requests; requests.get", "import urllib.request; urllib.request.urlopen"]) {
      for (const url of [origin, origin.replace("http", "https")])
        match((await python.errorOf(`${call}("${url}")`, { network })).message, reason);
    }
    for (const command of [`curl -sS ${origin}`, `git clone ${origin}/a.git || { ls; false; }`]) {
      const { stdout, stderr, exitCode } = await shell.valueOf(command, { network });
      deepEqual([stdout, exitCode > 0], ["", true]);
      match(stderr, reason);
    }
  }
});

test("curl goes through the broker", async () => {
  const script = `curl -s -d é=1 $URL/a; curl -sL $URL/moved | jq -r '.[1]'; curl -s -o f -w '%{http_code}\\n' $URL/moved; curl -sf $URL/missing`;
  const { stdout, exitCode } = await shell.valueOf(script, online);
  deepEqual([stdout, exitCode], ['["POST","/a","é=1"]/here\n302\n', 22]);
});

test("curl sends bytes whole, retries, and takes its usual options", async () => {
  const script = `head -c 999 /dev/urandom > r; curl -sSo a --data-binary @r $URL/mirror; curl -sT r $URL/mirror > b; cmp r a; cmp r b
    curl -sk --compressed --json '[1]' --url $URL/mirror; curl -s --retry 5 --retry-delay 0.01 $URL/busy $URL/busy; curl -s --fail-with-body $URL/missing`;
  deepEqual(await shell.valueOf(script, online), { stdout: "[1]34no", stderr: "", exitCode: 22 });
});

test("git clones, pushes, fetches and pulls, with a secret that it never sees", async () => {
  const { session } = await daemon.call("session.open", { language: "shell", ...online });
  async function run(script, status = 0) {
    const { stdout, stderr, exitCode } = await shell.valueOf(`set -e; ${script}`, { session });
    equal(exitCode, status, stderr);
    return stdout + stderr;
  }
  equal(
    await run(
      "git clone -q --depth 1 $URL/a.git one; git -C one log --format=%s; git clone -q -b side $URL/a.git two; git -C two branch; git clone -q $URL/empty.git",
    ),
    "second\n* side\n",
  );
  equal(
    await run("git clone -q $URL/a.git; cd a; cat d/a; ./run; git tag; git status -sb; git branch -r"),
    "é\nhi\nv1\n## main...origin/main\n  origin/HEAD -> origin/main\n  origin/main\n  origin/side\n",
  );
  match(
    await run("echo 3 > c; git add c; git commit -qm third; git status -sb; git push; git push"),
    /\[ahead 1\]\n[^]*main -> main\nEverything up-to-date/,
  );
  await run(
    "git checkout -q side; git switch -qc topic; git push -qu origin topic; git tag v2; git push -q origin v2; git push -q origin --delete side; git switch -q main",
  );
  equal(
    bash("cd a.git; git fsck --strict; git log -1 --format=%s main; git branch; git tag"),
    "third\n* main\n  topic\nv1\nv2\n",
  );

  bash("cd work; git pull -q ../a.git main; echo 4 > e; git add e; git commit -qm fourth; git push -q ../a.git main");
  match(await run("echo 5 > f; git add f; git commit -qm fifth; git push", 1), /rejected/);
  equal(
    await run("git fetch -q; git status -sb; git pull -q; git push -q; cat e f"),
    "## main...origin/main [ahead 1, behind 1]\n4\n5\n",
  );
  match(bash("cd a.git; git fsck --strict; git log -1 --format=%s main"), /^Merge branch 'main' of http/);
  equal(await run("cd ../one; git pull -q; ls"), "b\nc\nd\ne\nf\nrun\n");

  bash("cd work; git pull -q ../a.git main; git commit -q --allow-empty -m sixth; git push -q ../a.git main");
  equal(
    await run("cd ../a; echo 7 > f; git commit -qam seventh; git pull -q --rebase; git log -2 --format=%s"),
    "seventh\nsixth\n",
  );
});

test("the example clones, counts and draws in one session", async () => {
  const words = [join(root, "examples/three_languages.mjs"), `${origin}/a.git`, "ours"];
  const options = { env: { ...process.env, SANDBOXD_SOCKET: daemon.socket }, encoding: "latin1" };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, words, options);
  equal(stderr, "1 authors\n");
  match(stdout, /^%PDF-.*%%EOF\s*$/s);
  writeFileSync(join(repositories, "authors.pdf"), stdout, "latin1");
  const text = runNative("pdftotext", ["authors.pdf", "-"], repositories);
  if (!text.error) match(text.stdout, /^Zoë: \d/);
});
