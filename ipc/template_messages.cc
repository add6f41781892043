#include "ipc/template_messages.h"

#include <utility>

#include "policy/strings.h"
#include "policy/version.h"

namespace sandboxd {

std::vector<std::string> TemplateArguments::format() const {
  return {std::string(version()), std::to_string(std::to_underlying(namespaces)), std::to_string(account.uid),
          std::to_string(account.gid)};
}

Result<TemplateArguments> TemplateArguments::parse(const std::vector<std::string>& words) {
  constexpr std::size_t kCount = 4;
  if (words.size() < kCount) return failure("this program is started by sandboxd, not by hand");
  // Frames are plain structs, so a package upgrade under a running daemon must not go unnoticed.
  if (words[0] != version()) {
    return failure("it is version {} and the daemon is {}: restart the daemon", version(), words[0]);
  }
  const auto number = [&](std::size_t index) { return parse_integer(words[index]).value_or(0); };
  return TemplateArguments{static_cast<LayerMode>(number(1)),
                           {static_cast<uid_t>(number(2)), static_cast<gid_t>(number(3))}};
}

}  // namespace sandboxd
