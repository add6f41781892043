#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/config/configuration.h"
#include "clients/sandboxctl/config/locked_file.h"
#include "clients/sandboxctl/config/profile_trials.h"
#include "clients/sandboxctl/config/toml_removal.h"
#include "clients/sandboxctl/config/toml_values.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

constexpr std::string_view kNoFile = "the daemon was started without --config, and so has no file";

// From `KEY VALUE`, or from any number of `KEY=VALUE`.
Result<std::vector<Setting>> read_changes(std::vector<std::string> words) {
  if (words.size() == 2 && !words[0].contains('=')) words = {words[0] + '=' + words[1]};
  if (words.empty() ||
      !std::ranges::all_of(words, [](const std::string& word) { return word.contains('='); }))
    return failure("write config set KEY VALUE, or config set KEY=VALUE...");
  std::vector<Setting> changes;
  for (const std::string& word : words) {
    auto change = parse_assignment(word);
    RETURN_IF_FAILED(change);
    change->origin = "nothing was changed";
    changes.push_back(std::move(*change));
  }
  return changes;
}

// As it would be written in the file.
std::string show_value(const std::string& key, const std::string& value) {
  const auto found = find_config_key(key);
  return toml_value(value, found ? found->key->codec.type : ValueType::String);
}

Attempt<> try_profiles_of(const std::string& file) {
  const auto configuration = Configuration::of_file(file);
  RETURN_IF_FAILED(configuration);
  const auto profiles = profiles_in(*configuration);
  RETURN_IF_FAILED(profiles);
  return try_profiles(*profiles, *configuration);
}

class ConfigCommand : public Command {
 public:
  Usage usage() override {
    return {"config",
            "Show, change or check the configuration",
            {{"action", &action_, "ACTION", "What to do", {"get", "set", "unset", "check"}},
             {"words", &words_, "KEY...", "As below"},
             {"--config", &file_, "FILE", "This file, in place of the daemon's; no daemon is needed"},
             json_option(json_)},
            "  config get [KEY | TABLE]\n  config set KEY VALUE\n  config set KEY=VALUE...\n  config unset "
            "KEY...\n  config check "
            "[FILE]"};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    if (!action_) return usage_fault("say what to do: config get, set, unset or check");
    if (*action_ != "set" && *action_ != "unset" && words_.size() > (*action_ == "check" && file_ ? 0 : 1))
      return usage_fault(
          text("config {} takes one {} at most", *action_, *action_ == "get" ? "key" : "file"));
    if (*action_ == "check" && !words_.empty()) file_ = words_[0];
    if (*action_ != "get" && !file_ && find_url(common)) return usage_fault(std::string(kFileIsRemote));
    if (file_ == "") return usage_fault("the file's name is empty");
    RETURN_IF_FAILED(*action_ == "get"     ? get(common)
                     : *action_ == "set"   ? set(common)
                     : *action_ == "unset" ? unset(common)
                                           : check(common));
    return ExitStatus::Success;
  }

 private:
  Attempt<> print(const JsonObject& result, const std::string& for_people) const {
    return json_ ? print_json(result.str()) : print_text(for_people);
  }

  Attempt<> get(const CommonOptions& common) {
    auto found = file_ ? Configuration::of_file(*file_) : Configuration::find(common, file_, daemon_);
    RETURN_IF_FAILED(found);
    const std::string key = words_.empty() ? "" : words_[0];
    JsonObject values;
    JsonArray overridden;
    std::string shown;
    for (const auto& [name, value] : found->values) {
      if (!key.empty() && !is_within(name, key)) continue;
      values.add(name, value);
      const bool is_overridden = found->is_overridden(name);
      if (is_overridden) overridden.add(name);
      shown += name == key ? printable_lines(value)
                           : printable(text("{} = {}{}", name, show_value(name, value),
                                            is_overridden ? "  # from the command line" : ""));
      shown += '\n';
    }
    if (shown.empty()) {
      const auto known = find_config_key(key);
      return std::unexpected(
          Fault(known ? text("{} is not set", key) : known.error(), ExitStatus::UserError));
    }
    return print(JsonObject()
                     .add("ok", true)
                     .add("file", found->file.empty() ? std::nullopt : std::optional(found->file))
                     .add("values", values)
                     .add("overridden", overridden),
                 shown);
  }

  Attempt<> check(const CommonOptions& common) {
    const auto target = Configuration::find(common, file_, daemon_);
    RETURN_IF_FAILED(target);
    if (target->file.empty()) return usage_fault(text("{}; name one to check", kNoFile));
    const auto checked = target->check_file().and_then(
        [&] { return daemon_ ? try_profiles_in(*daemon_) : try_profiles_of(target->file); });
    if (!checked && json_) {
      const auto error = JsonObject().add("code", "INVALID_CONFIG").add("message", checked.error().message);
      RETURN_IF_FAILED(print_json(JsonObject().add("ok", false).add("error", error).str()));
    }
    RETURN_IF_FAILED(checked);
    return print(JsonObject().add("ok", true).add("file", target->file),
                 printable(target->file) + " is valid\n");
  }

  // The daemon's answer to `reload`.
  Attempt<std::string> reload_or_restore(const LockedFile& file) {
    auto answer = reload_after_change(*daemon_);
    if (answer) return answer;
    if (answer.error().status == ExitStatus::SystemError)
      return failure("the file is changed, but may not be in force: {}", answer.error().message);
    Fault refusal = answer.error();
    const Result<> restored = file.replace(file.content());
    // Or its status would go on reporting a refused profile.
    if (restored) std::ignore = daemon_->call("reload");
    refusal.message +=
        restored ? "; the file is as it was" : "; the change could not be undone: " + restored.error();
    return std::unexpected(refusal);
  }

  Attempt<> set(const CommonOptions& common) {
    const auto changes = read_changes(words_);
    if (!changes) return usage_fault(changes.error());
    std::vector<std::string> names;
    std::string shown;
    for (const Setting& change : *changes) {
      names.push_back(change.name);
      shown += printable(text("{} = {}", change.name, show_value(change.name, change.value))) + '\n';
    }
    return edit(common, names, shown, [&](const std::string& content, const Configuration& target) {
      return change_settings(content, target, *changes);
    });
  }

  Attempt<> unset(const CommonOptions& common) {
    if (words_.empty())
      return usage_fault("write config unset KEY..., where a table's name stands for its keys");
    std::string shown;
    for (const std::string& name : words_) shown += printable(name) + " is not in the file now\n";
    return edit(common, words_, shown, [&](const std::string& content, const Configuration& target) {
      return remove_settings(content, target, words_);
    });
  }

  using Editor = std::function<Attempt<std::string>(const std::string& content, const Configuration&)>;

  // `names` are the keys and tables that `editor` changes.
  Attempt<> edit(const CommonOptions& common, const std::vector<std::string>& names, const std::string& shown,
                 const Editor& editor) {
    const auto target = Configuration::find(common, file_, daemon_);
    RETURN_IF_FAILED(target);
    if (target->file.empty()) return usage_fault(std::string(kNoFile));
    const auto file = LockedFile::open(target->file);
    if (!file) return usage_fault(file.error());
    const auto content = editor(file->content(), *target);
    RETURN_IF_FAILED(content);
    if (*content != file->content()) RETURN_IF_FAILED(file->replace(*content));
    const auto answer = daemon_ ? reload_or_restore(*file) : R"({"needRestart":[]})";
    RETURN_IF_FAILED(answer);

    for (const Setting& forced : target->overrides) {
      if (std::ranges::any_of(names, [&](const std::string& name) { return is_within(forced.name, name); }))
        print_warning(
            text("{} is also set on the daemon's command line, which wins over the file", forced.name));
    }
    const JsonValue reloaded(*answer);
    if (!json_) {
      print_note(text("saved in {}; {}", target->file, daemon_ ? "reloaded" : "no daemon was reloaded"));
      print_need_restart(reloaded);
    }
    return print(JsonObject()
                     .add("ok", true)
                     .add("file", target->file)
                     .add("reloaded", daemon_.has_value())
                     .add("needRestart", RawJson{reloaded["needRestart"].str()}),
                 shown);
  }

  std::optional<std::string> action_;
  std::vector<std::string> words_;
  std::optional<std::string> file_;
  bool json_ = false;
  std::optional<Connection> daemon_;
};

}  // namespace

std::unique_ptr<Command> make_config_command() {
  return std::make_unique<ConfigCommand>();
}

}  // namespace sandboxd::cli
