#include "supervisor/api/describe.h"

#include <ranges>

#include "base/strings.h"
#include "supervisor/api/describe_libraries.h"
#include "supervisor/api/describe_network.h"
#include "supervisor/api/environment_params.h"
#include "supervisor/api/params.h"
#include "supervisor/api/tools/catalog.h"
#include "supervisor/api/tools/search_method.h"
#include "supervisor/services/network/access.h"

namespace sandboxd {
namespace {

constexpr std::string_view kAboutFiles =
    "Files are in a private folder, which is both `/` and the working directory. It has the files that came "
    "with the request, and lasts for the job or its session.";

JsonObject limits_json(const Limits& limits) {
  JsonObject object;
  for (const LimitKind& kind : limit_kinds()) {
    const std::int64_t value = limits.*kind.field;
    const bool is_unset = kind.field == &Limits::tool_wait_ms && value == 0;
    object.add(kind.name, is_unset ? std::nullopt : std::optional(value));
  }
  return object;
}

// The variables' values may be secrets.
std::string describe_environment(const Environment& environment, std::string_view holder) {
  const auto& [variables, time_zone, locale, network] = environment;
  return text("The time zone is {} and the locale {}.{}", time_zone.value_or("UTC"), locale.value_or("en-US"),
              variables.empty() ? "" : text(" {} has {}.", holder, join(std::views::keys(variables), ", ")));
}

std::string python_prompt(const TemplateFacts& facts, const Environment& environment,
                          std::string_view network) {
  return text(
      "Write Python. It runs in a sandbox on CPython, with the standard library: there is no subprocess or "
      "thread, and no package can be installed. {} {}\n\n"
      "The input is in the global variable `data`. The result is the last expression or a top-level "
      "`return`. Code that only declares things runs `main`, with `data` if it takes an argument. Top-level "
      "`await` and `asyncio.run` work. The result is sent as JSON; a set, tuple, bytes, date, Decimal or "
      "dataclass in it is converted. What goes to `print` or `logging` comes back beside the result.\n\n"
      "If the job has tools, call them as `await tools.name(...)`; keyword arguments travel as one object. "
      "Calls may run together with `asyncio.gather`, and one that fails raises `ToolError`.\n\n"
      "{}\n\n"
      "The only other packages: {}.\n\n",
      network, describe_environment(environment, "`os.environ`"), kAboutFiles, join(facts.libraries, ", "));
}

std::string shell_prompt(const TemplateFacts& facts, const Environment& environment,
                         std::string_view network) {
  return text(
      "Write a bash script. It runs in a sandbox whose commands are built in: there is no other "
      "program, and nothing can be installed. {} {}\n\n"
      "The input is on standard input. The result is the script's stdout, stderr and exit status. In a "
      "session, the directory and exported variables last from one script to the next.\n\n"
      "{}\n\n"
      "Commands: {}.\n\n",
      network, describe_environment(environment, "The environment"), kAboutFiles,
      join(facts.libraries, ", "));
}

std::string javascript_prompt(const TemplateFacts& facts, const Environment& environment,
                              std::string_view network) {
  return text(
      "Write JavaScript or TypeScript as for Node.js. It runs in a sandbox on V8 {}: there is "
      "no child process or thread, and no package can be installed. {} {}\n\n"
      "The input is in the global variable `data`. The result is the top-level `return`, the default export "
      "or the last expression. A lone function is called with `data`. Top-level `await` works. The job ends "
      "as soon as it has a result, so await all that must finish; a script with none runs until nothing is "
      "pending. The result is sent as JSON; a Set, Map, BigInt, Blob or Uint8Array in it is converted, and a "
      "cycle is an error. What goes to `console` or `process.stdout` comes back beside the result.\n\n"
      "If the job has tools, call them as `await tools.name(...args)`. Calls may run together with "
      "`Promise.all`, and one that fails throws. `reportStatus(kind, message)` reports progress.\n\n"
      "`fs` works on a private folder, which is both `/` and the working directory. It has the files that "
      "came with the request, and lasts for the job or its session.\n\n"
      "Modules for `import` and `require`: {}.\n\n"
      "Globals: {}.\n\n",
      facts.v8_version, network, describe_environment(environment, "`process.env`"),
      join(facts.libraries, ", "), join(facts.globals, ", "));
}

std::string_view requester_in(std::string_view language) {
  return language == kPython  ? "`urllib` and `requests`"
         : language == kShell ? "`curl` and `git`"
                              : "`fetch`";
}

// The params of `describe`, once they are checked.
struct Subject {
  std::string profile;
  RequestedLimits limits;
  Environment environment;
  NetworkDescription network;
  // Only where `tools` was given.
  std::optional<ToolCatalog> tools;
  std::optional<std::string> search_tool;
};

std::string limits_prompt(const Limits& limits, const Limits& ceilings) {
  std::string prompt = "Limits, unless the request sets others:\n";
  for (const LimitKind& kind : limit_kinds()) {
    prompt += text("- {} ({}): {}, at most {}\n", kind.name, kind.meaning, limits.*kind.field,
                   ceilings.*kind.field);
  }
  return prompt;
}

JsonObject description(const Pool& pool, const Config& config, const Subject& subject) {
  const TemplateFacts& facts = *pool.facts();
  const Limits limits = config.limits_for(pool.profile(), subject.limits);
  const std::string_view language = language_of(config.profiles, pool.profile());
  const auto introduce = language == kPython  ? python_prompt
                         : language == kShell ? shell_prompt
                                              : javascript_prompt;
  std::string prompt = introduce(facts, subject.environment, subject.network.prompt);
  prompt += describe_libraries(config.profiles, pool.profile());
  JsonObject result;
  result.add("profile", pool.profile())
      .add("language", language)
      .add("globals", JsonArray::of(facts.globals))
      .add("libraries", JsonArray::of(facts.libraries))
      .add("limits", limits_json(limits))
      .add("ceilings", limits_json(config.ceilings))
      .add("network", subject.network.json);
  if (const auto& tools = subject.tools) {
    const std::string declarations = tools->declarations();
    const bool needs_search = subject.search_tool && tools->is_long();
    prompt += needs_search ? tools->prompt_to_search_with(*subject.search_tool) : tools->prompt(declarations);
    result.add("declarations", declarations).add("needsSearch", needs_search);
  }
  result.add("prompt", prompt + limits_prompt(limits, config.ceilings));
  return result;
}

void answer_when_started(const Pools& pools, const Config& config, const Call& call,
                         const std::shared_ptr<const Subject>& subject) {
  Pool* pool = pools.find(subject->profile);
  if (pool == nullptr) return call.fail(pools.trouble(subject->profile));
  if (pool->facts()) return call.succeed(description(*pool, config, *subject));
  pool->when_started([call, pool, &config, subject](const Result<>& started) {
    if (!started)
      return call.fail({ErrorCode::Unavailable, text("The profile cannot start: {}.", started.error())});
    call.succeed(description(*pool, config, *subject));
  });
}

void describe(ToolReading& reading, const Pools& pools, const Config& config, const Call& call,
              const Members& members) {
  Params params(members);
  const auto subject = std::make_shared<Subject>();
  const auto profile =
      choose_profile(config.profiles, params.string("profile").value_or(""), params.language());
  if (!profile) params.reject(profile.error());
  subject->limits = params.limits(config.ceilings);
  subject->environment = read_environment(params);
  subject->search_tool = params.string("toolSearch");
  const auto tools = read_tool_list(params, ToolReading::kLargestList);
  if (call.rejects(params.finish())) return;
  subject->profile = *profile;
  const std::string_view language = language_of(config.profiles, *profile);
  if (const auto& name = subject->environment.network) {
    const auto selected = select_network(config, *name, call.caller());
    if (!selected) return call.fail(selected.error());
    subject->network = describe_network(*name, **selected, requester_in(language));
  }
  if (!tools) return answer_when_started(pools, config, call, subject);
  ToolCatalog& catalog = subject->tools.emplace(language);
  reading.read(call, *tools,
               {[&catalog](const ToolEntry& entry) { catalog.add(entry); },
                [&pools, &config, call, subject] {
                  answer_when_started(pools, config, call, subject);
                  return true;
                }});
}

}  // namespace

void add_describe_methods(Methods& methods, EventLoop& loop, const Pools& pools, const Config& config) {
  const auto reading = std::make_shared<ToolReading>(loop);
  methods["describe"] = {Access::Anyone, [&, reading](const Call& call, const Members& members) {
                           describe(*reading, pools, config, call, members);
                         }};
  methods["tools.search"] = {Access::Anyone, [&, reading](const Call& call, const Members& members) {
                               search_tools(*reading, config, call, members);
                             }};
}

}  // namespace sandboxd
