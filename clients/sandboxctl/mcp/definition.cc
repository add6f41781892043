#include "clients/sandboxctl/mcp/definition.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "clients/sandboxctl/mcp/protocol.h"
#include "clients/sandboxctl/mcp/schemas.h"

namespace sandboxd::cli {
namespace {

// The description is in the model's context on every turn. These lines of the prompt are said below, in fewer
// words.
constexpr auto kOmittedLines =
    std::to_array<std::string_view>({"If the job has tools", "Globals:", "Limits, unless", "- "});

// The globals that a model cannot take for granted.
constexpr auto kNotableGlobals = std::to_array<std::string_view>(
    {"Buffer", "Intl", "Temporal", "TextDecoder", "TextEncoder", "URL", "WebAssembly", "atob", "btoa",
     "crypto", "setTimeout", "structuredClone"});

// To describe these two, the daemon would have to start them, which takes seconds.
constexpr std::string_view kAboutPython =
    "The code is Python, with the standard library, requests, bs4, openpyxl, yaml, jinja2 and dateutil. "
    "There is "
    "no numpy, pandas, subprocess or thread, and no package can be installed. Its input is the global "
    "`data`, and "
    "its result is the last expression. Top-level `await` works, and what it prints comes back as the log.";
constexpr std::string_view kAboutShell =
    "The code is a bash script, whose commands are built in: most of coreutils, and grep, rg, sed, awk, jq, "
    "yq, "
    "find, diff, tar and git. There is no other program, so no python or node, and nothing can be installed.";

std::string describe_javascript(const JsonValue& described) {
  if (!described["ok"].is_true()) {
    return "The code is JavaScript or TypeScript. Its input is the global `data`, and its result is the "
           "top-level "
           "`return` or the last expression.";
  }
  const std::string prompt = described["prompt"].string();
  auto lines = split(prompt, "\n");
  std::erase_if(lines, [](std::string_view line) {
    return std::ranges::any_of(kOmittedLines,
                               [&](std::string_view start) { return line.starts_with(start); });
  });
  auto globals = described["globals"].strings();
  std::erase_if(globals, [](std::string_view name) { return !std::ranges::contains(kNotableGlobals, name); });
  return text("{}\nGlobals include {}.", join(lines, "\n"), join(globals, ", "));
}

std::string describe_language(const Runner& runner, const JsonValue& described) {
  if (runner.language.empty()) return describe_javascript(described);
  const bool is_shell = runner.language == "shell";
  std::string words(is_shell ? kAboutShell : kAboutPython);
  if (described["network"].is_null()) return words + " There is no network.";
  if (!described["network"].has("allow")) return words;
  return text("{} {} can reach only: {}.", words, is_shell ? "`curl` and `git`" : "`urllib` and `requests`",
              join(described["network"]["allow"].strings(), ", "));
}

std::string describe_limits(const JsonValue& limits, const ToolOptions& options) {
  std::string words;
  if (const auto timeout_ms = limits["timeoutMs"].integer()) {
    words = text("A call may take {} and {} of memory. ", format_duration_ms(*timeout_ms),
                 format_size(limits["memoryMb"].integer().value_or(0) * kMiB));
  }
  return text("{}Output beyond {} is cut, so return only what you need.", words,
              format_size(static_cast<std::int64_t>(options.max_output_bytes)));
}

std::string describe_state(const Runner& runner, const ToolOptions& options, bool takes_session) {
  if (!options.keeps_state) return "Each call starts afresh: nothing is kept for the next.";
  const std::string kept = runner.language == "shell"
                               ? "The directory, variables and functions last from call to call."
                               : "As in a notebook, top-level variables last from call to call, and "
                                 "declaring a function does not run it.";
  return text("{} Files last too, and all the run_ tools and profiles share them.{}", kept,
              takes_session
                  ? text(" That is within a session: pass on the `session` that a result gives. The {} "
                         "latest are kept, unless they go unused for long.",
                         kMostHandles)
                  : "");
}

// The declarations are given once, and the other languages refer to them.
std::string describe_wrapped(const Runner& runner, const SandboxFacts& facts) {
  if (facts.wrapped.empty()) return "";
  const std::string_view call = runner.language == "python"  ? "await tools.server.name(key=value)"
                                : runner.language == "shell" ? R"(tools server.name '{"key":1}')"
                                                             : "await tools.server.name({key: value})";
  std::string words = text("\n{} Call one as `{}`; {} gives their types.", facts.wrapped, call, kSearchTool);
  const std::string declarations = facts.with_tools["declarations"].string();
  if (!runner.language.empty() || declarations.empty() || facts.with_tools["needsSearch"].is_true())
    return words;
  return text("{}\n```ts\n{}\n```", words, trim(declarations));
}

JsonObject define_runner(const Runner& runner, const SandboxFacts& facts, const ToolOptions& options,
                         std::string_view version) {
  const bool takes_session = options.keeps_state && version >= mcp::kStatelessVersion;
  const bool reaches_out =
      JsonValue(options.terms.environment.str()).has("network") || !facts.wrapped.empty();
  JsonObject tool;
  tool.add("name", runner.name)
      .add("title", runner.title)
      .add("description",
           text("Runs code in a sandbox, and returns its result and log.\n{}\n{}\n{}{}",
                describe_language(runner, facts.described),
                describe_limits(facts.described["limits"], options),
                describe_state(runner, options, takes_session), describe_wrapped(runner, facts)))
      .add("inputSchema", run_input_schema(runner, facts.status["profiles"].strings(), takes_session))
      .add("annotations", JsonObject()
                              .add("readOnlyHint", !options.keeps_state && !reaches_out)
                              .add("destructiveHint", options.has_workspace || reaches_out)
                              .add("openWorldHint", reaches_out));
  if (version >= mcp::kFirstVersionWithStructuredContent) tool.add("outputSchema", run_output_schema());
  return tool;
}

JsonObject define_search(const SandboxFacts& facts) {
  return JsonObject()
      .add("name", kSearchTool)
      .add("title", "Search the code's tools")
      .add("description",
           "Finds tools that code in the sandbox can call, and gives their descriptions and types. " +
               facts.wrapped)
      .add("inputSchema", search_input_schema())
      .add("annotations", JsonObject().add("readOnlyHint", true).add("openWorldHint", false));
}

}  // namespace

JsonArray define_tools(const SandboxFacts& facts, const ToolOptions& options, std::string_view version) {
  const auto profiles = facts.status["profiles"].strings();
  JsonArray tools;
  for (const Runner& runner : kRunners) {
    if (runner.language.empty() || profiles.empty() || std::ranges::contains(profiles, runner.language))
      tools.add(define_runner(runner, facts, options, version));
  }
  if (!facts.wrapped.empty()) tools.add(define_search(facts));
  return tools;
}

}  // namespace sandboxd::cli
