#include "clients/sandboxctl/options/suggestions.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// Two swapped letters count as two edits, which would make "stauts" nearer to "stats" than to "status".
std::string_view likeliest(std::string_view word, const std::vector<std::string>& names) {
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const auto swapped = std::ranges::find_if(
      candidates, [&](std::string_view name) { return std::ranges::is_permutation(name, word); });
  return swapped != candidates.end() ? *swapped : nearest_name(word, candidates);
}

}  // namespace

std::vector<std::string> command_names(const Commands& commands) {
  std::vector<std::string> names;
  for (const auto& command : commands) names.push_back(command->usage().name);
  return names;
}

std::string unknown_command(std::string_view word, const std::vector<std::string>& names) {
  const bool is_file = word.find_first_of("./") != std::string_view::npos;
  return text(R"(there is no command "{}"; did you mean "{}"? sandboxctl help lists them)", word,
              is_file ? text("run {}", word) : std::string(likeliest(word, names)));
}

std::string unknown_option(std::string_view command, std::string_view word,
                           const std::vector<std::string>& names) {
  const std::string_view name = word.substr(0, word.find('='));
  return text("{0} has no option {1}; did you mean {2}? sandboxctl help {0} lists them", command, name,
              likeliest(name, names));
}

}  // namespace sandboxd::cli
