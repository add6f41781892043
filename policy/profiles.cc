#include "policy/profiles.h"

#include "base/strings.h"

namespace sandboxd {

Result<Library> Library::parse(std::string_view written) {
  const auto equals = written.find('=');
  const bool is_named =
      equals != std::string_view::npos && !written.starts_with('/') && !written.starts_with('.');
  const std::string_view path = trim(is_named ? written.substr(equals + 1) : written);
  std::string_view name = is_named ? trim(written.substr(0, equals)) : path.substr(path.rfind('/') + 1);
  if (!is_named && (name.ends_with(".js") || name.ends_with(".cjs"))) name = name.substr(0, name.rfind('.'));
  if (name.empty() || name.contains('=') || path.empty() || written.contains('\0')) {
    return failure("\"{}\" is not PATH or NAME=PATH", printable(written));
  }
  return Library{std::string(name), std::string(path)};
}

}  // namespace sandboxd
