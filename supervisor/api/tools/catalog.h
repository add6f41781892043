#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "supervisor/api/tools/notation.h"

namespace sandboxd {

// What a model is told of some tools, in the language that it will write.
class ToolCatalog {
 public:
  explicit ToolCatalog(std::string_view language);

  // Of two with one name, the first counts.
  void add(const ToolEntry& entry);

  std::string declarations() const { return declared_ == 0 ? "" : notation_->declarations(); }
  // Whether a model is better off searching them than reading them.
  bool is_long() const;

  // Each is empty, or ends with a blank line. The second has names in place of declarations.
  std::string prompt(std::string_view declarations) const;
  std::string prompt_to_search_with(std::string_view search_tool) const;

 private:
  std::unique_ptr<Notation> notation_;
  std::set<std::string> names_;
  std::size_t declared_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sandboxd
