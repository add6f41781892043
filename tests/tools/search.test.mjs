import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";

const daemon = await startDaemon();
const inputOf = (properties) => ({ type: "object", properties });
const routine = ["create", "delete", "list", "update"].flatMap((verb) =>
  Array.from({ length: 100 }, (_, at) => ({
    name: `crm.${verb}_kind${at}`,
    description: `Use this to ${verb} a record in the system.`,
    inputSchema: inputOf({ id: { type: "string" } }),
  })),
);
const tools = [
  ...routine,
  { name: "github.listPullRequests", description: "Gives those of a repository." },
  { name: "github.create_issue", description: "Opens one in a repository." },
  { name: "github.add_comment", description: "Comments on an issue or a pull request." },
  { name: "weather", description: "A forecast.", inputSchema: inputOf({ postcode: { description: "In Britain." } }) },
  { name: "search", description: "Looks through the web." },
  { name: "übersetzen", description: "Übersetzt einen Text. 文章を翻訳します。" },
];
const search = (query, more) => daemon.call("tools.search", { tools, query, ...more });

test("the best match comes first, however its words are written", async () => {
  const firsts = {
    "list the pull requests": "github.listPullRequests",
    "Creating issues": "github.create_issue",
    "comment on an issue": "github.add_comment",
    "repositories open": "github.create_issue",
    "search for a forecast of the weather": "weather",
    postcode: "weather",
    britain: "weather",
    forec: "weather",
    ÜBERSETZT: "übersetzen",
    翻訳: "übersetzen",
    "delete kind17": "crm.delete_kind17",
  };
  for (const [query, name] of Object.entries(firsts)) equal((await search(query)).matches[0], name, query);
});

test("tools that the query names come before all others", async () => {
  const { matches } = await search("list pull requests, tools.crm.update_kind5, `github.add_comment`", { limit: 2 });
  deepEqual(matches.sort(), ["crm.update_kind5", "github.add_comment"]);
});

test("it declares the matches alone, in the language asked for, and counts the rest", async () => {
  const { matches, total, declarations, prompt } = await search("delete", { limit: 3, language: "python" });
  deepEqual([matches, total], [["crm.delete_kind0", "crm.delete_kind1", "crm.delete_kind2"], 100]);
  deepEqual(declarations.match(/(?<=async def )\w+/g), ["delete_kind0", "delete_kind1", "delete_kind2"]);
  ok(prompt.includes(declarations));
  match(prompt, /97 more matched/);
});

test("it says when nothing matches, and refuses what is malformed", async () => {
  for (const query of ["zebra", "", "the"]) {
    const { matches, declarations, prompt } = await search(query);
    deepEqual([matches, declarations], [[], ""]);
    match(prompt, /^No tool matches/);
  }
  await rejects(search(undefined), /query is required/);
  await rejects(search("a", { tools: undefined }), /tools is required/);
  await rejects(search("a", { limit: 0 }), /limit must be/);
});

test("describe sends a model to its search tool only if it has one, and the declarations are long", async () => {
  const long = await daemon.call("describe", { tools, toolSearch: "find_tools" });
  equal(long.needsSearch, true);
  match(long.prompt, /406 tools.*`find_tools`.*crm.create_kind0, /);
  ok(!long.prompt.includes("declare const") && long.declarations.includes("listPullRequests"));
  for (const params of [{ tools }, { tools: tools.slice(-6), toolSearch: "find_tools" }]) {
    const { needsSearch, prompt } = await daemon.call("describe", params);
    ok(needsSearch === false && prompt.includes("listPullRequests(") && !prompt.includes("find_tools"));
  }
});
