#include "packaging/generator/settings.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/config/toml_values.h"
#include "packaging/generator/markup.h"
#include "policy/config/keys.h"
#include "policy/config/load.h"
#include "policy/socket_paths.h"

namespace sandboxd::generator {
namespace {

constexpr const char* kAnyName = "NAME";

struct Entry {
  std::string name;
  std::string meaning;
  // As TOML. For a derived default, what it comes to on the example host.
  std::string value;
  std::string_view derived_default;

  std::string shown_default() const {
    return derived_default.empty() ? text("`{}`", value) : std::string(derived_default);
  }
};

struct Table {
  // Empty for the keys at the top of the file.
  std::string name;
  std::vector<Entry> entries;

  bool is_pattern() const { return name.contains(kAnyName); }
};

// The same on whichever machine this runs.
Config example_config() {
  const std::vector<Setting> installed{{"state_dir", "/var/lib/sandboxd"},
                                       {"socket.path", kSystemSocketPath},
                                       {"pool.worker_program", "/usr/bin/sandboxd-worker"}};
  return make_config(installed, {.cores = 4, .memory_bytes = 8 * kGiB}).value();
}

std::string to_toml(ValueType type, const std::string& value) {
  // Such a key follows another until it is set.
  return value.starts_with('-') ? "..." : cli::toml_value(value, type);
}

std::vector<Table> tables() {
  Config config = example_config();
  std::vector<Table> all{{}};
  for (const ConfigKey& key : config_keys()) {
    const std::string name = replaced(key.name, "*", kAnyName);
    const auto dot = name.rfind('.');
    const std::string table_name = dot == std::string::npos ? "" : name.substr(0, dot);
    auto table = std::ranges::find(all, table_name, &Table::name);
    if (table == all.end()) table = all.insert(table, {table_name});
    table->entries.push_back(
        {name.substr(dot + 1), key.meaning + (key.applies == Applies::OnStart ? " Read at start only." : ""),
         to_toml(key.codec.type, key.codec.show(config, key.entries ? kAnyName : "")), key.derived_default});
  }
  std::ranges::stable_sort(all, {}, &Table::is_pattern);
  return all;
}

}  // namespace

std::string keys_as_markdown() {
  std::string page;
  for (const Table& table : tables()) {
    page += table.name.empty() ? "\n## Top level\n" : text("\n## `[{}]`\n", table.name);
    page += "\n| key | default | meaning |\n| --- | --- | --- |\n";
    for (const Entry& entry : table.entries) {
      page += text("| `{}` | {} | {} |\n", entry.name, replaced(entry.shown_default(), "|", "\\|"),
                   replaced(entry.meaning, "|", "\\|"));
    }
  }
  return page;
}

std::string keys_as_roff() {
  std::string page;
  for (const Table& table : tables()) {
    if (!table.name.empty()) page += text(".SS [{}]\n", table.name);
    for (const Entry& entry : table.entries) {
      page += text(".TP\n.B {}\n{}\n.br\nDefault: {}.\n", entry.name, to_roff(entry.meaning),
                   to_roff(entry.shown_default()));
    }
  }
  return page;
}

std::string keys_as_toml() {
  std::string file;
  for (const Table& table : tables()) {
    if (!table.name.empty()) file += text("\n{}[{}]\n", table.is_pattern() ? "#" : "", table.name);
    for (const Entry& entry : table.entries) {
      file += '\n' + to_comment(entry.meaning);
      if (!entry.derived_default.empty()) file += to_comment(text("Default: {}.", entry.derived_default));
      file += text("#{} = {}\n", entry.name, entry.value);
    }
  }
  return file;
}

}  // namespace sandboxd::generator
