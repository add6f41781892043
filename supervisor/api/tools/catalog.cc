#include "supervisor/api/tools/catalog.h"

#include "base/strings.h"
#include "policy/profiles.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongDeclarations = 16 * kKiB;
constexpr std::size_t kLargestDeclarations = 512 * kKiB;
constexpr std::size_t kMostDeclarations = 2000;
constexpr std::size_t kLongestNameList = 8 * kKiB;

}  // namespace

ToolCatalog::ToolCatalog(std::string_view language)
    : notation_(language == kPython  ? python_notation()
                : language == kShell ? shell_notation()
                                     : typescript_notation()) {}

void ToolCatalog::add(const ToolEntry& entry) {
  if (!names_.insert(entry.name).second || bytes_ > kLargestDeclarations || declared_ == kMostDeclarations)
    return;
  bytes_ += notation_->add(TypedTool(entry));
  ++declared_;
}

bool ToolCatalog::is_long() const {
  return bytes_ > kLongDeclarations;
}

std::string ToolCatalog::prompt(std::string_view declarations) const {
  if (names_.empty()) return "";
  const std::size_t left_out = names_.size() - declared_;
  return text("{}\n\n```{}\n{}```\n\n{}", notation_->introduction(), notation_->fence_label(), declarations,
              left_out == 0 ? "" : text("{} more tools were left out, for lack of room.\n\n", left_out));
}

std::string ToolCatalog::prompt_to_search_with(std::string_view search_tool) const {
  std::string list;
  std::size_t listed = 0;
  for (const std::string& name : names_) {
    if (list.size() > kLongestNameList) break;
    list += (listed++ == 0 ? "" : ", ") + printable(name);
  }
  return text(
      "The script can call {} tools. Before you write a call, get the tool's declaration from your own tool "
      "`{}`, which takes names or a few words about the task. The names: {}{}.\n\n",
      names_.size(), printable(search_tool), list,
      listed == names_.size() ? "" : text(", and {} more", names_.size() - listed));
}

}  // namespace sandboxd
