// Usage: generate_manual SOURCE OUTPUT
//
// Copies SOURCE, filling in each line that is a placeholder from the table of configuration keys or that of
// sandboxctl's commands, so that no manual can fall behind the programs.
#include <array>
#include <cstdio>
#include <fstream>

#include "base/os/files.h"
#include "base/version.h"
#include "packaging/generator/commands.h"
#include "packaging/generator/completion.h"
#include "packaging/generator/markup.h"
#include "packaging/generator/settings.h"

namespace sandboxd::generator {
namespace {

struct Placeholder {
  std::string_view line;
  std::string (*content)();
};

constexpr auto kPlaceholders = std::to_array<Placeholder>({
    {"@KEYS_AS_ROFF@\n", keys_as_roff},
    {"@KEYS_AS_TOML@\n", keys_as_toml},
    {"@COMMANDS_AS_ROFF@\n", commands_as_roff},
    {"@COMMANDS_FOR_BASH@\n", commands_for_bash},
    {"@COMMANDS_FOR_ZSH@\n", commands_for_zsh},
    {"@COMMANDS_FOR_FISH@\n", commands_for_fish},
});

// The reference is its own source, so this line stays and all that follows it is replaced.
constexpr std::string_view kReferenceMark =
    "<!-- `scripts/build reference` writes the rest of this page from policy/config/keys.cc. -->\n";

std::string filled(std::string page) {
  for (const auto& [line, content] : kPlaceholders) {
    if (page.contains(line)) page = replaced(page, line, content());
  }
  if (const auto mark = page.find(kReferenceMark); mark != std::string::npos)
    page.replace(mark + kReferenceMark.size(), std::string::npos, keys_as_markdown());
  return replaced(page, "@VERSION@", version());
}

Result<> generate(const std::string& source, const std::string& output) {
  const auto page = read_file(source).transform(filled);
  RETURN_IF_FAILED(page);
  if (!(std::ofstream(output) << *page << std::flush)) return system_failure("cannot write", output);
  return {};
}

}  // namespace
}  // namespace sandboxd::generator

int main(int count, char** values) {
  const sandboxd::Result<> done = count == 3 ? sandboxd::generator::generate(values[1], values[2])
                                             : sandboxd::failure("give SOURCE and OUTPUT");
  if (!done) std::fprintf(stderr, "generate_manual: %s\n", done.error().c_str());
  return done ? 0 : 1;
}
