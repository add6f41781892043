#include <ranges>

#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/config/profile_trials.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/profiles/change.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

// Its own libraries that scripts can require, with their versions where those are known.
std::vector<std::string> libraries_to_show(const Profile& profile, const AddedProfile* added) {
  std::vector<std::string> names = added != nullptr ? added->packages : std::vector<std::string>();
  for (const Library& library : profile.libraries) {
    const bool is_added =
        added != nullptr && std::ranges::contains(added->libraries, library.name, &Library::name);
    if (!is_added && !library.name.starts_with('#')) names.push_back(library.name);
  }
  return names;
}

bool has_built_in_name(std::string_view name) {
  return builtin_profiles("").contains(name);
}

class ProfileCommand : public Command {
 public:
  Usage usage() override {
    return {"profile",
            "Make a profile from npm packages or Python wheels; list or remove profiles",
            {{"action", &action_, "ACTION", "What to do", {"add", "list", "remove"}},
             {"words", &words_, "NAME PACKAGE...", "As below"},
             {"--extends", &extends_, "PROFILE", "Give it the libraries and language of this profile too"},
             {"--warmup", &warmup_, "FILE", "A script that exercises the libraries once, in the template"},
             {"--config", &file_, "FILE", "For the daemon of this file, which need not be running"},
             json_option(json_)},
            "  profile add NAME [PACKAGE...]\n  profile list\n  profile remove NAME [PACKAGE...]\n\n"
            "A PACKAGE is NAME[@VERSION][/SUBPATH], a package's folder or .tgz, or a .whl file."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    RETURN_IF_FAILED(check_usage());
    if (!file_ && find_url(common))
      return usage_fault("profiles are stored on the daemon's host: run this there, and without a URL");
    // Without a daemon or a file, the profiles are those that private daemons find.
    const auto target =
        file_ || find_socket(common) ? Configuration::find(common, file_, daemon_) : Configuration{};
    RETURN_IF_FAILED(target);
    const auto loaded = daemon_ ? target : Configuration::of_file(target->file);
    RETURN_IF_FAILED(loaded);
    RETURN_IF_FAILED(*action_ == "list" ? list(*loaded) : change(*loaded));
    return ExitStatus::Success;
  }

 private:
  Attempt<> check_usage() const {
    if (!action_) return usage_fault("say what to do: profile add, profile list or profile remove");
    if (*action_ != "add" && (!extends_.empty() || warmup_))
      return usage_fault("--extends and --warmup go with profile add");
    if (*action_ == "list") return words_.empty() ? Attempt<>() : usage_fault("profile list takes no name");
    if (words_.empty() || (*action_ == "add" && words_.size() == 1 && extends_.empty() && !warmup_))
      return usage_fault(text("write profile {}", *action_ == "add" ? "add NAME PACKAGE..." : "remove NAME"));
    if (!is_profile_name(words_[0]))
      return usage_fault(text("the profile \"{}\" needs a name of letters, digits, - and _", words_[0]));
    if (has_built_in_name(words_[0]))
      return usage_fault(
          text("{0} is built in; profile add NAME --extends {0} makes one with more", words_[0]));
    return {};
  }

  Attempt<> change(const Configuration& target) {
    ProfileChange wanted{words_[0], *action_ == "add", {words_.begin() + 1, words_.end()}, {}, warmup_};
    for (const std::string& list : extends_) {
      for (const std::string_view base : split(list, ", ")) wanted.extends.emplace_back(base);
    }
    const auto stored = change_profile(wanted, target, daemon_ ? &*daemon_ : nullptr);
    RETURN_IF_FAILED(stored);
    const AddedProfile now = stored->value_or(AddedProfile());
    if (json_) {
      return print_json(JsonObject()
                            .add("ok", true)
                            .add("profile", wanted.name)
                            .add("packages", JsonArray::of(now.packages))
                            .add("extends", JsonArray::of(now.extends))
                            .add("reloaded", daemon_.has_value())
                            .str());
    }
    print_note(
        text("saved in {}; {}", target.profile_store, daemon_ ? "reloaded" : "no daemon was reloaded"));
    if (!*stored) return print_text(text("{} is removed\n", wanted.name));
    std::vector<std::string> parts = now.packages;
    for (const std::string& base : now.extends) parts.push_back("all of " + base);
    return print_text(
        printable(text("{} has {}", wanted.name, parts.empty() ? "no package" : join(parts, ", "))) + '\n');
  }

  Attempt<> list(const Configuration& target) {
    const auto profiles = profiles_in(target);
    RETURN_IF_FAILED(profiles);
    const auto all_added = read_added_profiles(target.profile_store);
    RETURN_IF_FAILED(all_added);
    const auto status = daemon_ ? request(*daemon_, "status") : "{}";
    RETURN_IF_FAILED(status);
    std::map<std::string, std::string> faults;
    for (const JsonValue& broken : JsonValue(*status)["brokenProfiles"].elements())
      faults[broken["profile"].string()] = broken["reason"].string();

    TextTable table({{"PROFILE"}, {"FROM"}, {"LANGUAGE"}, {"EXTENDS"}, {"LIBRARIES"}});
    JsonArray entries;
    for (const auto& [name, profile] : *profiles) {
      const AddedProfile* added = all_added->contains(name) ? &all_added->at(name) : nullptr;
      const char* origin = added != nullptr ? "added" : has_built_in_name(name) ? "built-in" : "file";
      const std::string language(language_of(*profiles, name));
      const std::vector<std::string> libraries = libraries_to_show(profile, added);
      table.add({name, origin, language, join(profile.extends, ","), join(libraries, ", ")});
      entries.add(
          JsonObject()
              .add("name", name)
              .add("from", origin)
              .add("language", language)
              .add("extends", JsonArray::of(profile.extends))
              .add("libraries", JsonArray::of(libraries))
              .add_present("broken", faults.contains(name) ? std::optional(faults[name]) : std::nullopt));
    }
    if (json_) return print_json(JsonObject().add("ok", true).add("profiles", entries).str());
    RETURN_IF_FAILED(print_text(table.str()));
    for (const auto& [name, reason] : faults)
      print_warning(text("the profile \"{}\" is broken: {}", name, reason));
    return {};
  }

  std::optional<std::string> action_;
  std::vector<std::string> words_;
  std::vector<std::string> extends_;
  std::optional<std::string> warmup_;
  std::optional<std::string> file_;
  bool json_ = false;
  std::optional<Connection> daemon_;
};

}  // namespace

std::unique_ptr<Command> make_profile_command() {
  return std::make_unique<ProfileCommand>();
}

}  // namespace sandboxd::cli
