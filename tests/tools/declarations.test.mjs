// The declarations are judged by the languages' own checkers.

import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { newFolder } from "../support/processes.mjs";
import { execute } from "./support/client.mjs";

const daemon = await startDaemon();
const object = (properties, ...required) => ({ type: "object", properties, required });
const [string, integer] = [{ type: "string" }, { type: "integer" }];
const declare = async (tools, language) => (await daemon.call("describe", { tools, language })).declarations;
const HOSTILE = 'a */ b """ c \\\n```\n\u001b[2J\u2028 $(exit 3) "';

const SEARCH = {
  name: "orders.search",
  description: "Finds orders.",
  inputSchema: object(
    {
      text: { ...string, description: "What to\nlook for." },
      limit: { ...integer, default: 10, minimum: 0.5, maximum: Number.MAX_SAFE_INTEGER },
      state: { enum: ["open", "paid", null] },
    },
    "text",
  ),
  outputSchema: { type: "array", items: object({ id: integer }, "id") },
  needsApproval: true,
};
const TOOLS = [
  SEARCH,
  "plain",
  { name: "plain.child", inputSchema: object({}) },
  { name: "get-user", inputSchema: object({ from: string, "x-y": integer }, "from") },
  { name: "new", inputSchema: { type: "array", prefixItems: [string, { type: ["number", "null"] }] } },
  {
    name: "tree",
    inputSchema: {
      $ref: "#/$defs/Node",
      $defs: {
        Node: object({ size: integer, children: { type: "array", items: { $ref: "#/$defs/Node" } } }, "size"),
      },
    },
    outputSchema: object({ next: { anyOf: [{ $ref: "#" }, { type: "null" }] } }, "next"),
  },
  {
    name: "draw",
    inputSchema: {
      allOf: [object({ color: string }, "color"), object({ tags: { type: "object", additionalProperties: integer } })],
      oneOf: [
        object({ kind: { const: "dot" } }, "kind"),
        object({ kind: { const: "line" }, to: integer }, "kind", "to"),
      ],
    },
  },
  {
    name: HOSTILE,
    description: HOSTILE,
    inputSchema: object({ [HOSTILE]: { enum: [HOSTILE], description: HOSTILE } }),
  },
  {
    name: "a..b",
    description: HOSTILE.replaceAll("\n", ""),
    inputSchema: object({ x: { pattern: "*/", default: HOSTILE } }),
  },
  {
    name: "odd",
    inputSchema: {
      ...object({
        loop: { $ref: "#/$defs/a" },
        remote: { $ref: "https://example.invalid/schema" },
        missing: { $ref: "#/nowhere" },
        wrong: { type: 7, properties: [], items: "x", anyOf: {}, enum: [] },
        none: false,
        slash: { $ref: "#/$defs/c~1d" },
      }),
      $defs: { a: { $ref: "#/$defs/b" }, b: { anyOf: [{ $ref: "#/$defs/a" }, string] }, "c/d": integer },
    },
  },
];

function judge(name, source, command, ...args) {
  const cwd = newFolder();
  writeFileSync(join(cwd, name), source);
  const { status, stdout, stderr, error } = spawnSync(command, [...args, name], { cwd, encoding: "utf8" });
  equal(status, 0, `${error ?? ""}${stdout}${stderr}\n${source}`);
  return stdout;
}

test("a tool reads as a person would declare it", async () => {
  const { declarations, prompt } = await daemon.call("describe", { tools: [SEARCH] });
  equal(
    declarations,
    `declare const tools: {
  orders: {
    /**
     * Finds orders.
     * Each call waits for approval, and may be refused.
     */
    search(input: {
      /** What to look for. */
      text: string;
      /** (default: 10, minimum: 0.5) */
      limit?: number;
      state?: "open" | "paid" | null;
    }): Promise<{ id: number }[]>;
  };
};
`,
  );
  ok(prompt.includes(`\`\`\`ts\n${declarations}\`\`\``));
  equal("declarations" in (await daemon.call("describe", {})), false);
  equal(await declare([]), "");
});

test("tsc accepts the right calls and refuses the wrong ones", async () => {
  const calls = `
    export const id: number = (await tools.orders.search({ text: "x", state: null }))[0].id;
    await Promise.all([tools.plain(1, "2"), tools.plain.child(), tools["get-user"]({ from: "a", "x-y": 1 })]);
    await Promise.all([tools.new(["a", null]), tools["a..b"]({ x: 1 }), tools.odd({ loop: 1, slash: 2 })]);
    (await tools.tree({ size: 1, children: [{ size: 2, children: [] }] })).next?.next?.next;
    await tools.draw({ color: "red", kind: "line", to: 1, tags: { a: 1 } });
    await tools[${JSON.stringify(HOSTILE)}](${JSON.stringify({ [HOSTILE]: HOSTILE })});`;
  const wrong = [
    "orders.search({})",
    'orders.search({ text: "x", state: "lost" })',
    'tree({ size: 1, children: [{ size: "2" }] })',
    'draw({ color: "red", kind: "line" })',
    'draw({ kind: "dot" })',
    'odd({ slash: "2" })',
    "new([1, 2])",
  ].map((call) => `\n// @ts-expect-error\ntools.${call};`);
  const tsc = join(import.meta.dirname, "../../node_modules/.bin/tsc");
  const options = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--lib",
    "es2020",
    "--target",
    "es2022",
    "--module",
    "esnext",
  ];
  judge("use.ts", (await declare(TOOLS)) + calls + wrong.join(""), tsc, ...options);
});

test("mypy accepts the right calls and refuses the wrong ones", async () => {
  const calls = `
async def use() -> int:
    await tools.tree(size=1, children=[{"size": 2, "children": []}])
    await tools.draw({"color": "red", "kind": "line", "to": 1})
    await _GetUser({"from": "a", "x-y": 1})
    await tools.orders.search(limit=1)  # type: ignore[call-arg]
    await tools.orders.search(text="x", state="lost")  # type: ignore[arg-type]
    await tools.tree(size=1, children=[{"size": "2"}])  # type: ignore[typeddict-item]
    return (await tools.orders.search(text="x", state=None))[0]["id"]
`;
  const stubs = await declare(TOOLS, "python");
  match(stubs, /# Call this as tools\["get-user"\]\(...\)\nasync def _GetUser/);
  // It is parsed by the Python that scripts get, since mypy's own may be too old for a type statement.
  const parsed = await execute(daemon, { language: "python", code: "import ast; bool(ast.parse(data))", data: stubs });
  equal(parsed.value, true, parsed.error?.message);
  const source = `from typing import *\n${stubs.replace(/^type (\w+) =/gm, "$1: TypeAlias =")}${calls}`;
  const options = ["--strict", "--python-version=3.12", "--disable-error-code=empty-body", "--cache-dir=/dev/null"];
  judge("use.py", source.replace("from", "from __future__ import annotations\nfrom"), "mypy", ...options);
});

test("bash reads the shell's declarations as one command for each tool", async () => {
  const script = `tools() { printf '%s\\0' "$1"; }\n${await declare(TOOLS, "shell")}`;
  const names = judge("use.sh", script, "bash", "-e").split("\0").slice(0, -1);
  deepEqual(names.sort(), TOOLS.map((tool) => tool.name ?? tool).sort());
  match(script, /# INPUT: \{ from: string; "x-y"\?: number \}\ntools get-user INPUT/);
});

test("no description ends the prompt's fence, or reaches a terminal as a control", async () => {
  for (const language of ["javascript", "python", "shell"]) {
    const { prompt } = await daemon.call("describe", { tools: TOOLS, language });
    equal(prompt.match(/^ {0,3}```/gm).length, 2, language);
    ok(!prompt.includes("\u001b"));
  }
});

/** Each definition names the next twice, so that it unfolds to 2^30 parts. */
const bomb = (key) => ({
  $ref: "#/$defs/0",
  $defs: {
    ...Array.from({ length: 30 }, (_, at) => ({
      ...object({ [`f${at}`]: string }),
      [key]: [{ $ref: `#/$defs/${at + 1}` }, { $ref: `#/$defs/${at + 1}` }],
    })),
  },
});
const nested = (depth) => (depth ? object({ in: nested(depth - 1) }) : string);

test("schemas that are huge, deep or explosive give short declarations", async () => {
  const many = Array.from({ length: 8000 }, (_, at) => `name${at}`);
  const schemas = [
    bomb("anyOf"),
    bomb("allOf"),
    nested(50),
    nested(1000),
    object(Object.fromEntries(many.map((name) => [name, string]))),
    { ...string, enum: many },
    { description: "x".repeat(200_000), anyOf: [{ $ref: "#" }, { $ref: "#/anyOf/0" }] },
  ];
  for (const inputSchema of schemas) {
    for (const language of ["javascript", "python"]) {
      const { length } = await declare([{ name: "f", inputSchema }], language);
      ok(length > 0 && length < 100_000, `${length} for ${JSON.stringify(inputSchema).slice(0, 80)}`);
    }
  }
  match(await declare([{ name: "f", inputSchema: nested(25) }]), /in\?: string/);
  const wordy = many.slice(0, 300).map((name) => ({ name, description: "word ".repeat(2000) }));
  const { prompt } = await daemon.call("describe", { tools: wordy });
  ok(prompt.length < 600_000);
  match(prompt, /was cut here[^]*\d+ more tools were left out/);
  match((await daemon.call("describe", { tools: many })).prompt, /6000 more tools were left out/);
});

test("other requests are answered while lists are read, and too many lists are refused", async () => {
  const socket = connect(daemon.socket);
  const tools = Array.from({ length: 8 }, (_, at) => ({ name: `f${at}`, inputSchema: bomb("anyOf") }));
  const line = (id, method, params) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
  const names = Array.from({ length: 60_000 }, (_, at) => `t${at}`);
  socket.write(line("long", "tools.search", { tools: [...tools, ...names], query: "x" }));
  const short = Array.from({ length: 300 }, (_, at) => line(at, "describe", { tools: ["f"] }));
  socket.end(short.join("") + line("status", "status"));
  const answers = (await Array.fromAsync(createInterface({ input: socket }))).map((answer) => JSON.parse(answer));
  const placeOf = (wanted) => answers.findIndex(({ id }) => id === wanted);
  ok(placeOf("status") < placeOf("long") && placeOf(0) < placeOf("long"));
  equal(answers.length, 302);
  ok(answers.some(({ result }) => result.error?.code === "QUEUE_FULL"));
});

test("a malformed entry is refused by its place and field", async () => {
  const faults = [
    [{}, /tools must be an array/],
    [["a", ""], /tools\[1\] must be a name/],
    [[7], /tools\[0\] must be a name/],
    [[{ description: "x" }], /tools\[0\] must be a name/],
    [[{ name: "a", description: 1 }], /tools\[0\].description must be a string/],
    [[{ name: "a", inputSchema: "object" }], /tools\[0\].inputSchema must be a JSON Schema/],
    [[{ name: "a", needsApproval: "yes" }], /needsApproval must be true or false/],
    [[{ name: "a", needs_approval: true }], /"needs_approval"; the nearest is "needsApproval"/],
    [[{ name: "a", description: "x".repeat(300_000) }], /tools\[0\] is larger than 256KB/],
    [Array(70_000).fill("a"), /more than 65536 entries/],
    [Array(10_001).fill({ name: "a" }), /more than 10000 objects/],
    [["x".repeat(9_000_000)], /tools is larger than [18]MB/],
  ];
  for (const [tools, message] of faults) {
    await rejects(daemon.call("describe", { tools }), message);
    await rejects(daemon.call("execute", { code: "1", tools }), message);
  }
});

test("execute takes the same entries, and status tells of it", async () => {
  const { value } = await execute(
    daemon,
    { code: "tools.tree({ size: 1 })", tools: TOOLS },
    { tool: ({ args }) => args },
  );
  deepEqual(value, [{ size: 1 }]);
  const { features } = await daemon.call("status");
  ok(["typedTools", "approval", "toolSearch"].every((feature) => features.includes(feature)));
});
