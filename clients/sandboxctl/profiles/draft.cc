#include "clients/sandboxctl/profiles/draft.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/os/files.h"
#include "base/strings.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {
namespace {

std::unexpected<Fault> refused(std::string reason) {
  return std::unexpected(Fault(std::move(reason), ExitStatus::UserError));
}

bool is_on_path(std::string_view program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ":"), [&](std::string_view folder) {
    return ::access(text("{}/{}", folder, program).c_str(), X_OK) == 0;
  });
}

// Runs a program to its end, and gives its stdout. An interrupt ends it, with all that it has started.
Result<std::string> output_of(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("pipe");
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const pid_t pid = ::fork();
  if (pid < 0) return system_failure("fork");
  if (pid == 0) {
    ::setsid();
    ::dup2(writer.get(), STDOUT_FILENO);
    ::execvp(pointers[0], pointers.data());
    ::_exit(127);
  }
  writer.reset();
  pollfd readable{.fd = reader.get(), .events = POLLIN};
  auto output =
      wait_for({&readable, 1}).and_then([&] { return read_all(reader.get(), words[0], 16 * kMiB); });
  if (!output) ::kill(-pid, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
  return output;
}

// A wheel's file is NAME-VERSION-TAGS.whl, and pip takes "-", "_" and "." in a name to be the same.
std::string normal_name(std::string_view package) {
  return join(split(lower_case(package), "-_."), "-");
}

}  // namespace

ProfileDraft::~ProfileDraft() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

Result<> ProfileDraft::make_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string path = text("{}/sandboxctl-XXXXXX", parent != nullptr && parent[0] == '/' ? parent : "/tmp");
  if (::mkdtemp(path.data()) == nullptr) return system_failure("cannot create", path);
  folder_ = std::move(path);
  return {};
}

Attempt<> ProfileDraft::change_npm_packages(const std::string& action,
                                            std::span<const std::string> packages) {
  for (const char* program : {"npm", "node"}) {
    if (!is_on_path(program))
      return failure("{} is missing: it is not on PATH. Install Node.js 18 or later, with npm", program);
  }
  const std::string bundler = parent_folder(program_folder()) + "/libexec/sandboxd/bundler.cjs";
  std::vector<std::string> words{"node", bundler, action, name_, folder_};
  words.append_range(packages);
  const auto output = output_of(std::move(words));
  RETURN_IF_FAILED(output);
  const JsonValue result(*output);
  if (result.has("error")) return refused(result["error"].string());
  if (!result.has("libraries")) return failure("{} failed; it needs Node.js 18 or later", bundler);

  for (const std::string& warning : result["warnings"].strings()) print_warning(warning);
  profile.packages = result["packages"].strings();
  profile.libraries.clear();
  for (const std::string& written : result["libraries"].strings()) {
    const auto library = Library::parse(written);
    RETURN_IF_FAILED(library);
    profile.libraries.push_back(*library);
  }
  return {};
}

Attempt<> ProfileDraft::copy_in(const std::string& path, const std::string& file) const {
  std::error_code error;
  std::filesystem::copy_file(path, text("{}/{}", folder_, file),
                             std::filesystem::copy_options::overwrite_existing, error);
  if (error) return refused(text("cannot read {}: {}", path, error.message()));
  return {};
}

Attempt<> ProfileDraft::add_wheel(const std::string& path) {
  const std::string file = path.substr(path.rfind('/') + 1);
  const auto parts = split(file, "-");
  if (parts.size() < 5 || file.find_first_of("=\n") != std::string::npos)
    return refused(text("{} is not named as a wheel is: NAME-VERSION-PYTHON-ABI-PLATFORM.whl", path));
  remove_wheel(parts[0]);
  RETURN_IF_FAILED(copy_in(path, file));
  profile.libraries.push_back({file, file});
  profile.packages.push_back(text("{}@{}", normal_name(parts[0]), parts[1]));
  return {};
}

bool ProfileDraft::remove_wheel(std::string_view package) {
  const std::string name = normal_name(package);
  std::erase_if(profile.libraries, [&](const Library& wheel) {
    if (normal_name(wheel.name.substr(0, wheel.name.find('-'))) != name) return false;
    ::unlink(text("{}/{}", folder_, wheel.path).c_str());
    return true;
  });
  return std::erase_if(profile.packages,
                       [&](const std::string& each) { return each.starts_with(name + '@'); }) > 0;
}

Attempt<> ProfileDraft::set_warmup(const std::string& path) {
  // The extension says which language it is in.
  profile.warmup = path.ends_with(".py") ? "warmup.py" : path.ends_with(".sh") ? "warmup.sh" : "warmup.js";
  return copy_in(path, profile.warmup);
}

}  // namespace sandboxd::cli
