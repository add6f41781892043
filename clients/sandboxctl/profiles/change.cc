#include "clients/sandboxctl/profiles/change.h"

#include <fcntl.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"
#include "clients/sandboxctl/config/profile_trials.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/profiles/draft.h"
#include "clients/sandboxctl/profiles/store.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

// A template only unpacks wheels, so it would not notice one that lacks a dependency.
constexpr std::string_view kImportWheels = R"(
import importlib, importlib.metadata
for wheel in importlib.metadata.distributions(path=["/.python/wheels"]):
    tops = {file.parts[0].removesuffix(".py") for file in wheel.files or [] if file.suffix == ".py"}
    for name in sorted(tops):
        if name.isidentifier() and name not in ("test", "tests", "docs", "examples") and name[0] != "_":
            importlib.import_module(name)
)";

std::unexpected<Fault> declined(std::string reason) {
  return std::unexpected(Fault(std::move(reason), ExitStatus::UserError));
}

// The configured profiles, with `added` in place of what the store has for `name`.
Result<Profiles> profiles_with(const Configuration& target, const std::string& name,
                               const std::optional<AddedProfile>& stored, const ProfileDraft& draft) {
  auto profiles = profiles_in(target);
  RETURN_IF_FAILED(profiles);
  Profile& profile = (*profiles)[name];
  const auto is_stored = [&](const std::string& path) {
    return path.starts_with(target.profile_store + '/');
  };
  if (stored) {
    std::erase_if(profile.libraries, [&](const Library& library) { return is_stored(library.path); });
    if (is_stored(profile.warmup)) profile.warmup.clear();
  }
  draft.profile.add_to(profile, draft.folder());
  RETURN_IF_FAILED(contents_of(*profiles, name));
  return profiles;
}

Attempt<> change_wheels(const ProfileChange& change, ProfileDraft& draft) {
  for (const std::string& package : change.packages) {
    if (!change.adds) {
      if (!draft.remove_wheel(package)) return declined(text("the profile has no package {}", package));
    } else if (package.ends_with(".whl")) {
      RETURN_IF_FAILED(draft.add_wheel(package));
    } else {
      return declined(text("a Python profile takes wheel files, and {} is none; pip download {} fetches them",
                           package, package));
    }
  }
  return {};
}

Attempt<> change_packages(const ProfileChange& change, std::string_view language, ProfileDraft& draft) {
  if (change.packages.empty()) return {};
  if (language == kPython) return change_wheels(change, draft);
  if (language == kShell) return declined("a shell profile takes no packages");
  if (std::ranges::any_of(change.packages, [](const std::string& word) { return word.ends_with(".whl"); }))
    return declined("a wheel needs a profile that runs Python: add --extends python");
  return draft.change_npm_packages(change.adds ? "add" : "remove", change.packages);
}

void copy_with_bases(const Profiles& from, const std::string& name, Profiles& to) {
  if (!to.emplace(name, from.at(name)).second) return;
  for (const std::string& base : from.at(name).extends) copy_with_bases(from, base, to);
}

Attempt<> try_draft(const Profiles& all, const std::string& name, const ProfileDraft& draft,
                    const Configuration& target) {
  print_note("trying it in a confined template");
  Profiles profiles;
  copy_with_bases(all, name, profiles);
  if (language_of(profiles, name) == kPython && profiles[name].warmup.empty()) {
    // Beneath the top of the folder, so it is not stored.
    const std::string script = profiles[name].warmup = draft.folder() + "/trial/imports.py";
    RETURN_IF_FAILED(make_folders(parent_folder(script), 0700));
    RETURN_IF_FAILED(open_file(script, O_WRONLY | O_CREAT, 0600).and_then([](const Descriptor& file) {
      return write_all(file.get(), kImportWheels);
    }));
  }
  const Attempt<> tried = try_profiles(profiles, target);
  if (tried || tried.error().status != ExitStatus::UserError) return tried;
  std::string message = tried.error().message;
  if (const auto at = message.find(draft.folder()); at != std::string::npos)
    message.erase(at, draft.folder().size() + 1);
  return declined(text("nothing was changed: {}{}", message,
                       message.contains("No module named")      ? "; add its wheel too"
                       : message.contains("Cannot find module") ? "; add that package too"
                                                                : ""));
}

// Whether the store, as it now is, is in force or could be.
Attempt<> put_in_force(const Configuration& target, Connection* daemon) {
  if (daemon == nullptr) return Configuration::of_file(target.file).transform([](const Configuration&) {});
  return reload_after_change(*daemon).transform([](const std::string&) {});
}

Attempt<> commit(const ProfileStore& store, const std::string& name,
                 const std::optional<AddedProfile>& before, const std::optional<AddedProfile>& after,
                 const Configuration& target, Connection* daemon) {
  RETURN_IF_FAILED(store.write(name, after));
  const Attempt<> applied = put_in_force(target, daemon);
  if (applied) return {};
  RETURN_IF_FAILED(store.write(name, before));
  // Or its status would go on reporting the refusal.
  if (daemon != nullptr) std::ignore = daemon->call("reload");
  return std::unexpected(Fault("nothing was changed: " + applied.error().message, applied.error().status));
}

Attempt<AddedProfile> build(const ProfileChange& change, const ProfileStore& store,
                            const std::optional<AddedProfile>& stored, const Configuration& target) {
  ProfileDraft draft(change.name, stored.value_or(AddedProfile()));
  RETURN_IF_FAILED(draft.make_folder());
  if (stored) RETURN_IF_FAILED(store.copy_out(stored->folder, draft.folder()));
  for (const std::string& base : change.extends) {
    if (!std::ranges::contains(draft.profile.extends, base)) draft.profile.extends.push_back(base);
  }
  if (change.warmup) RETURN_IF_FAILED(draft.set_warmup(*change.warmup));

  auto profiles = profiles_with(target, change.name, stored, draft);
  if (!profiles) return declined(profiles.error());
  RETURN_IF_FAILED(change_packages(change, language_of(*profiles, change.name), draft));
  profiles = profiles_with(target, change.name, stored, draft);
  if (!profiles) return declined(profiles.error());
  RETURN_IF_FAILED(try_draft(*profiles, change.name, draft, target));

  const auto folder = store.copy_in(change.name, draft.folder());
  RETURN_IF_FAILED(folder);
  draft.profile.folder = *folder;
  return draft.profile;
}

Attempt<std::optional<AddedProfile>> change_in(const ProfileStore& store, const ProfileChange& change,
                                               const Configuration& target, Connection* daemon) {
  const auto stored = store.read(change.name);
  RETURN_IF_FAILED(stored);
  if (!change.adds && !*stored) {
    return declined(
        text("no profile \"{}\" was added by sandboxctl; one that is in the configuration file is "
             "removed there",
             change.name));
  }
  std::optional<AddedProfile> changed;
  if (change.adds || !change.packages.empty()) {
    const auto built = build(change, store, *stored, target);
    RETURN_IF_FAILED(built);
    changed = *built;
  }
  RETURN_IF_FAILED(commit(store, change.name, *stored, changed, target, daemon));
  return changed;
}

}  // namespace

Attempt<std::optional<AddedProfile>> change_profile(const ProfileChange& change, const Configuration& target,
                                                    Connection* daemon) {
  const auto store = ProfileStore::open(target.profile_store);
  RETURN_IF_FAILED(store);
  const DeferredInterrupts until_cleaned_up;
  auto changed = change_in(*store, change, target, daemon);
  store->sweep(change.name);
  return changed;
}

}  // namespace sandboxd::cli
