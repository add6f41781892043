#include "ipc/template_messages.h"

#include <span>
#include <utility>

#include "base/strings.h"

namespace sandboxd {

std::vector<std::string> TemplateArguments::format(std::string_view build) const {
  std::vector<std::string> words{std::string(build), std::to_string(std::to_underlying(namespaces)),
                                 std::to_string(account.uid), std::to_string(account.gid),
                                 join(warmups, "\n")};
  for (const Library& library : libraries) words.push_back(library.format());
  return words;
}

Result<TemplateArguments> TemplateArguments::parse(const std::vector<std::string>& words,
                                                   std::string_view build) {
  constexpr std::size_t kCount = 5;
  if (words.size() < kCount) return failure("this program is started by sandboxd, not by hand");
  // Frames are plain structs, so a package upgrade under a running daemon must not go unnoticed.
  if (words[0] != build) {
    return failure("it is from build {} and the daemon from {}: restart the daemon", build, words[0]);
  }
  const auto number = [&](std::size_t index) { return parse_integer(words[index]).value_or(0); };
  TemplateArguments arguments{static_cast<LayerMode>(number(1)),
                              {static_cast<uid_t>(number(2)), static_cast<gid_t>(number(3))}};
  for (const std::string_view path : split(words[4], "\n")) arguments.warmups.emplace_back(path);
  for (const std::string& word : std::span(words).subspan(kCount)) {
    auto library = Library::parse(word);
    RETURN_IF_FAILED(library);
    arguments.libraries.push_back(std::move(*library));
  }
  return arguments;
}

}  // namespace sandboxd
