#include "clients/sandboxctl/mcp/definition.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "clients/sandboxctl/daemon/requests.h"

namespace sandboxd::cli {
namespace {

// The description is in the model's context on every turn. These lines of the prompt are about tools, which
// a call has none of, or are said below in fewer words.
constexpr auto kOmittedLines =
    std::to_array<std::string_view>({"If the job has tools", "Globals:", "Limits, unless", "- "});

// The globals that a model cannot take for granted.
constexpr auto kNotableGlobals = std::to_array<std::string_view>(
    {"Buffer", "Intl", "Temporal", "TextDecoder", "TextEncoder", "URL", "WebAssembly", "atob", "btoa",
     "crypto", "setTimeout", "structuredClone"});

// Said here, since the daemon knows a profile's libraries only once it has started it.
constexpr auto kBuiltInProfiles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"documents", "adds pdf-lib, docx and pptxgenjs"},
    {"data",
     "adds lodash, papaparse, dayjs, and SQL by `await require(\"duckdb\").query(sql, {table: "
     "rowsOrCsvText})`"},
    {"python", "runs the code as Python, with `data` and its last expression as the result"},
    {"shell", "runs it as a bash script, with the usual tools and git"},
});

std::string describe_sandbox(const JsonValue& described, const ToolOptions& options) {
  if (!described["ok"].is_true()) {
    return "The code is JavaScript or TypeScript, with no network. Its input is the global `data`, and its "
           "result is the top-level `return` or the last expression.";
  }
  const std::string prompt = described["prompt"].string();
  auto lines = split(prompt, "\n");
  std::erase_if(lines, [](std::string_view line) {
    return std::ranges::any_of(kOmittedLines,
                               [&](std::string_view start) { return line.starts_with(start); });
  });
  auto globals = described["globals"].strings();
  std::erase_if(globals, [](std::string_view name) { return !std::ranges::contains(kNotableGlobals, name); });

  const std::string chosen = options.terms.limits.str();
  const auto limit = [&](std::string_view name) {
    const JsonValue limits = JsonValue(chosen).has(name) ? JsonValue(chosen) : described["limits"];
    return limits[name].integer().value_or(0);
  };
  return text("{}\nGlobals include {}.\nA call may take {} and {} of memory.", join(lines, "\n"),
              join(globals, ", "), format_duration_ms(limit("timeoutMs")),
              format_size(limit("memoryMb") * kMiB));
}

std::string describe_state(const ToolOptions& options) {
  if (!options.keeps_state) return "Each call starts afresh: nothing is kept for the next.";
  return text(
      "As in a notebook, top-level variables and files written with `require(\"fs\")` last from call to "
      "call, "
      "and declaring a function does not run it. Each profile has its own {}.",
      options.has_workspace ? "variables, and all share the files" : "variables and files");
}

JsonObject profile_schema(const JsonValue& status) {
  const auto profiles = status["profiles"].strings();
  std::string description = "The set of libraries; leave it out for the default.";
  for (const auto& [name, libraries] : kBuiltInProfiles) {
    if (std::ranges::contains(profiles, name)) description += text(" `{}` {}.", name, libraries);
  }
  JsonObject schema;
  schema.add("type", "string").add("description", description);
  if (!profiles.empty()) schema.add("enum", JsonArray::of(profiles));
  return schema;
}

}  // namespace

JsonObject define_tool(const JsonValue& status, const JsonValue& described, const ToolOptions& options) {
  const bool has_network = JsonValue(options.terms.environment.str()).has("network");
  JsonObject properties;
  properties.add("code", JsonObject().add("type", "string").add("description", "The code to run."))
      .add("data", JsonObject().add("description", "Any JSON value, which the code gets as `data`."))
      .add("profile", profile_schema(status));
  return JsonObject()
      .add("name", kToolName)
      .add("title", "Run JavaScript")
      .add("description",
           text("Runs code in a sandbox, and returns its result and log.\n{}\nOutput beyond {} is cut, so "
                "return "
                "only what you need.\n{}",
                describe_sandbox(described, options),
                format_size(static_cast<std::int64_t>(options.max_output_bytes)), describe_state(options)))
      .add("inputSchema", JsonObject()
                              .add("type", "object")
                              .add("properties", properties)
                              .add("required", JsonArray().add("code"))
                              .add("additionalProperties", false))
      .add("annotations", JsonObject()
                              .add("readOnlyHint", !options.keeps_state && !has_network)
                              .add("destructiveHint", options.has_workspace || has_network)
                              .add("openWorldHint", has_network));
}

}  // namespace sandboxd::cli
