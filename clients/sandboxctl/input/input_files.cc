#include "clients/sandboxctl/input/input_files.h"

#include <filesystem>
#include <map>
#include <set>

#include "base/os/files.h"
#include "ipc/json/bytes_tag.h"

namespace sandboxd::cli {
namespace {

namespace fs = std::filesystem;

// As base64, this is half of the JSON that a request may hold.
constexpr std::int64_t kMostFileBytes = kLargestDataJson * 3 / 8;

// From the name in the workspace to the path here.
using FileSources = std::map<fs::path, fs::path>;

fs::path usual_name(const fs::path& path) {
  fs::path plain = path.lexically_normal();
  if (plain.is_relative() && !plain.empty() && *plain.begin() != "..") return plain;
  std::error_code ignored;
  const fs::path whole = fs::absolute(plain, ignored).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

Result<> add_source(FileSources& sources, const fs::path& name, const fs::path& path) {
  const auto [entry, is_new] = sources.emplace(name.lexically_normal(), path.lexically_normal());
  if (is_new || entry->second == path.lexically_normal()) return {};
  return failure("both {} and {} would be \"{}\"; write NAME=PATH", entry->second.string(), path.string(),
                 entry->first.string());
}

Result<> add_argument(FileSources& sources, const std::string& argument, const Notify& notify) {
  std::error_code error;
  // A file's own name may hold the sign.
  const std::size_t equals = fs::exists(argument, error) ? std::string::npos : argument.find('=');
  const fs::path path = argument.substr(equals + 1);
  const fs::path name = equals == std::string::npos ? usual_name(path) : fs::path(argument.substr(0, equals));
  if (!fs::is_directory(path, error)) return add_source(sources, name, path);
  for (fs::recursive_directory_iterator each(path, error); !error && each != end(each);
       each.increment(error)) {
    if (each->is_symlink(error) || !(each->is_regular_file(error) || each->is_directory(error))) {
      notify(text("{} was left out, as it is a link or no regular file", each->path().string()));
    } else if (each->is_regular_file(error)) {
      RETURN_IF_FAILED(add_source(sources, name / each->path().lexically_relative(path), each->path()));
    }
  }
  if (error) return failure("cannot read all of {}: {}", path.string(), error.message());
  return {};
}

}  // namespace

Result<InputFiles> read_input_files(const std::vector<std::string>& arguments, const Notify& notify) {
  FileSources sources;
  for (const std::string& argument : arguments) RETURN_IF_FAILED(add_argument(sources, argument, notify));
  InputFiles files;
  std::set<fs::path> entries;
  for (const auto& [name, path] : sources) {
    const auto content = read_file(path, kMostFileBytes);
    RETURN_IF_FAILED(content);
    files.bytes += std::ssize(*content);
    if (files.bytes > kMostFileBytes)
      return failure("with {} the files are larger than {}", path.string(), format_size(kMostFileBytes));
    files.json.add(name.string(), RawJson{to_bytes_tag(*content)});
    for (fs::path entry = name; entry.has_relative_path(); entry = entry.parent_path()) entries.insert(entry);
  }
  files.entries = std::ssize(entries);
  return files;
}

}  // namespace sandboxd::cli
