#include <map>

#include "policy/config/keys.h"
#include "policy/config/load.h"
#include "tests/support/checks.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {
namespace {

constexpr HostResources kHost{.cores = 4, .memory_bytes = 8 * kGiB};

Result<Config> from_toml(std::string_view toml) {
  return parse_settings(toml, "a.toml").and_then([](const auto& all) { return make_config(all, kHost); });
}

Result<Config> from_assignments(const std::vector<std::string>& assignments, HostResources host = kHost) {
  std::vector<Setting> settings;
  for (const std::string& assignment : assignments) {
    const auto setting = parse_assignment(assignment);
    RETURN_IF_FAILED(setting);
    settings.push_back(*setting);
  }
  return make_config(settings, host);
}

std::string refusal(const Result<Config>& config) {
  return config.error_or("accepted");
}

}  // namespace

TEST_CASE("a persistent workspace needs a path and users, and follows the general quotas") {
  const PersistentWorkspace workspace = must(from_toml("workspace.max_size = '1KB'\n[workspaces.a]\npath = "
                                                       "'/srv/a/'\nusers = ['root', 7]\nmax_files = 3"))
                                            .workspaces.at("a");
  CHECK(workspace.path == "/srv/a");
  CHECK(workspace.callers == std::set<std::string>{"0", "7"});
  CHECK(!workspace.is_writable);
  CHECK(workspace.quota.max_bytes == kKiB);
  CHECK(workspace.quota.max_files == 3);
  CHECK_CONTAINS(refusal(from_toml("[workspaces.a]\nusers = [0]\npath = 'a'")),
                 "a.toml:3: workspaces.a.path");
  CHECK_CONTAINS(refusal(from_toml("workspaces.a.path = '/a'")), "workspaces.a.users");
  CHECK_CONTAINS(refusal(from_toml("workspaces.a = { path = '/a', users = ['no one'] }")), "no one");
}

TEST_CASE("a configuration file is read however it was saved") {
  for (const char* toml : {"[pool]\nwarm = 3\nqueue_timeout = \"2s\"\n",
                           "\xEF\xBB\xBF[pool]\r\nwarm = 3\r\nqueue_timeout = \"2s\"\r\n",
                           "# caf\xC3\xA9\n\npool.warm\t= 3 # three\npool.queue_timeout = '2s'",
                           "pool = { warm = \"3\", queue_timeout = \"2000 ms\" }"}) {
    INFO(std::string(toml));
    const Config config = must(from_toml(toml));
    CHECK(config.pool.warm == 3);
    CHECK(config.pool.queue_timeout_ms == 2000);
  }
  CHECK(must(from_toml("")).limits == Limits());
}

TEST_CASE("a fault in a configuration file is refused with its line and its remedy") {
  const std::map<std::string, std::vector<std::string>> faults{
      {"[pool]\n\nwram = 3", {"a.toml:3", "pool.wram", "nearest is \"pool.warm\""}},
      {"\xEF\xBB\xBF# x\r\n[pol]\r\nmax_active = 3\r\n", {"a.toml:3", "nearest is \"pool.max_active\""}},
      {"warm = 3", {"a.toml:1", "nearest is \"pool.warm\""}},
      {"[pool]\nzzz = 1\naaa = 1", {"a.toml:2"}},
      {"[pool]\nwarm = -1", {"a.toml:2", "pool.warm", "from 0 to"}},
      {"[pool]\nwarm = 1.5", {"a.toml:2", "whole number"}},
      {"[pool]\nwarm = true", {"a.toml:2", "whole number"}},
      {"[pool]\nwarm = [1]", {"a.toml:2", "not a list"}},
      {"[pool]\nwarm = 2020-01-01", {"a.toml:2", "pool.warm"}},
      {"[pool]\nwarm = 1\nwarm = 2", {"a.toml:3"}},
      {"[pool]\nqueue_timeout = 5", {"a.toml:2", "such as 5s"}},
      {"[pool]\nqueue_timeout = 5s", {"a.toml:2", "need quotes"}},
      {"[limits]\nmemory = 128MB", {"a.toml:2", "need quotes"}},
      {"[confinement]\ncgroups = auto", {"a.toml:2", "need quotes"}},
      {"[confinement]\nnamespaces = required", {"a.toml:2", "need quotes"}},
      {"[log]\nformat = text", {"a.toml:2", "need quotes"}},
      {"[log]\nlevel = info", {"a.toml:2", "need quotes"}},
      {"[socket]\npath = /tmp/a.sock", {"a.toml:2", "need quotes"}},
      {"[confinement]\ncgroups = \"requierd\"", {"a.toml:2", "nearest is \"required\""}},
      {"state_dir = \"a\\u0000b\"", {"a.toml:1", "NUL"}},
      {"\"\\u001b[2J\" = 1", {"a.toml:1", "\\x1b[2J"}},
      {"[pool\nwarm = 1", {"a.toml:1"}},
      {std::string("\xFF\xFE[\0p\0", 6), {"a.toml:1", "save it as UTF-8"}},
  };
  for (const auto& [toml, parts] : faults) {
    for (const std::string& part : parts) CHECK_CONTAINS(refusal(from_toml(toml)), part);
  }
}

TEST_CASE("--set takes plain text or TOML, and the last one wins") {
  const Config config = must(from_assignments(
      {"pool.warm=1", " pool.warm = 2 ", "limits.timeout=\"9s\"", "state_dir=/a=b c", "socket.group='x y'"}));
  CHECK(config.pool.warm == 2);
  CHECK(config.limits.timeout_ms == 9000);
  CHECK(config.state_dir == "/a=b c");
  CHECK(config.socket.group == "x y");
  CHECK_CONTAINS(refusal(from_assignments({"pool.warm"})), "KEY=VALUE");
  CHECK_CONTAINS(refusal(from_assignments({"pool.warm="})), "--set: pool.warm");
  CHECK_CONTAINS(refusal(from_assignments({"pool.maxActive=1"})), "nearest is \"pool.max_active\"");
}

TEST_CASE("--set wins over the file, and a file that cannot be read is named") {
  const TempFolder folder;
  const std::string file = folder.write("a.toml", "pool.warm = 1\npool.queue_limit = 7");
  const Config config = must(load_config({file, {must(parse_assignment("pool.warm=5"))}}, kHost));
  CHECK(config.pool.warm == 5);
  CHECK(config.pool.queue_limit == 7);
  for (const std::string& unreadable :
       {folder / "absent.toml", folder.path(), folder.write("huge.toml", std::string(2 * kMiB, '#'))}) {
    CHECK_CONTAINS(refusal(load_config({unreadable, {}}, kHost)), unreadable);
  }
}

TEST_CASE("the pool's defaults follow the cores and the memory") {
  const Config small = must(from_assignments({}, {.cores = 1, .memory_bytes = 512 * kMiB}));
  CHECK(small.pool.warm == 8);
  CHECK(small.pool.memory_budget_bytes == 312 * kMiB);
  CHECK(small.pool.max_active == 78);
  CHECK(small.ceilings.memory_mb == 312 - kMemoryHeadroomMb);

  const Config large = must(from_assignments({}, {.cores = 64, .memory_bytes = 512 * kGiB}));
  CHECK(large.pool.warm == 64);
  CHECK(large.pool.max_active == 2048);
  CHECK(large.pool.max_busy == 256);
  CHECK(large.ceilings == kDefaultCeilings);

  const Config tiny = must(from_assignments({}, {.cores = 1, .memory_bytes = 128 * kMiB}));
  CHECK(tiny.limits.memory_mb + kMemoryHeadroomMb == 96);

  CHECK(must(from_assignments({"pool.max_active=100"})).pool.max_busy == 100);
  CHECK(must(from_assignments({"pool.max_active=10000"}, {.cores = 2, .memory_bytes = kGiB})).pool.max_busy ==
        8);
}

TEST_CASE("the default memory caps can all be full at once") {
  for (std::int64_t total = 512 * kMiB; total <= 1024 * kGiB; total *= 2) {
    CAPTURE(total);
    for (const Config& config :
         {must(from_assignments({"http.listen=127.0.0.1:0", "http.token_file=t"}, {.memory_bytes = total})),
          must(from_assignments({"http.listen=127.0.0.1:0", "http.token_file=t",
                                 text("pool.memory_total={}", format_size(total))}))}) {
      const std::int64_t sum = config.pool.memory_with_idle_bytes() + config.pool.queue_bytes +
                               config.socket.max_buffered_bytes + config.http.max_buffered_bytes;
      CHECK(sum < total);
      CHECK(sum > total / 10 * 9);
    }
  }
}

TEST_CASE("a default gives way to a limit or ceiling that was set, and two that were set must agree") {
  CHECK(must(from_assignments({"ceilings.timeout=1s"})).limits.timeout_ms == 1000);
  CHECK(must(from_assignments({"limits.timeout=2h"})).ceilings.timeout_ms == 2 * kHourMs);
  CHECK_CONTAINS(refusal(from_toml("ceilings.timeout = '1s'\nlimits.timeout = '2s'")),
                 "a.toml:2: limits.timeout is above ceilings.timeout");
  CHECK_CONTAINS(refusal(from_assignments({"limits.memory=1GB", "pool.memory_budget=1GB"})),
                 "pool.memory_budget");
}

TEST_CASE("every key is explained, and accepts the value that it shows") {
  Config config = must(from_assignments({}));
  for (const ConfigKey& key : config_keys()) {
    INFO(key.name);
    CHECK(key.meaning.ends_with('.'));
    if (key.name.contains('*')) continue;
    const std::string shown = key.codec.show(config, "");
    Config other;
    must(key.codec.parse(other, "", shown));
    CHECK(key.codec.show(other, "") == shown);
  }
}

TEST_CASE("a profile has the files and the language of those that it extends, each once") {
  const Config config = must(from_toml(R"(
    profiles.a = { extends = ["python", "data"], libraries = ["/a.whl"], warmup = "/a.py" }
    profiles.b = { extends = ["data", "a"] })"));
  const ProfileContents contents = must(contents_of(config.profiles, "b"));
  CHECK(contents.libraries.size() ==
        config.profiles.at("python").libraries.size() + config.profiles.at("data").libraries.size() + 1);
  CHECK(contents.warmups == std::vector<std::string>{config.profiles.at("data").warmup, "/a.py"});
  CHECK(must(choose_profile(config.profiles, "", "python", "b")) == "b");
  CHECK(must(choose_profile(config.profiles, "", "typescript", "b")) == "default");

  CHECK_CONTAINS(refusal(from_toml("profiles.a.extends = ['x']")), "profiles.a.extends: there is no profile");
  CHECK_CONTAINS(refusal(from_toml("profiles.a.extends = ['b']\nprofiles.b.extends = ['a']")),
                 "extends itself");
  CHECK_CONTAINS(refusal(from_toml("profiles.a.extends = ['python', 'shell']")), "one language");
  CHECK_CONTAINS(refusal(from_toml("profiles.a = { extends = ['data'], libraries = ['/lodash.js'] }")),
                 "two libraries");
}

}  // namespace sandboxd::test
