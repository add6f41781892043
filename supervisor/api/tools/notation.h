#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "supervisor/api/tools/entries.h"
#include "supervisor/api/tools/shape.h"

namespace sandboxd {

// A tool, with its schemas read.
struct TypedTool {
  explicit TypedTool(const ToolEntry& entry);

  std::string name;
  // Its lines, each of them printable.
  std::vector<std::string> description;
  std::optional<Schema> input;
  std::optional<Schema> output;
};

// Writes tools as one language declares them.
class Notation {
 public:
  virtual ~Notation() = default;

  // Gives the number of bytes that it adds.
  virtual std::size_t add(const TypedTool& tool) = 0;
  virtual std::string declarations() const = 0;

  // Tells a model how to read the declarations and make a call.
  virtual std::string_view introduction() const = 0;
  virtual std::string_view fence_label() const = 0;
};

std::unique_ptr<Notation> typescript_notation();
std::unique_ptr<Notation> python_notation();
std::unique_ptr<Notation> shell_notation();

// What the notations share.

// Of ASCII letters, digits and underscores, so that it is one in every language.
bool is_identifier(std::string_view name);

// "get-user" gives "GetUser".
std::string pascal_case(std::string_view name);

// `prefix` before each line that is not empty.
std::string prefix_lines(std::string_view lines, std::string_view prefix);

// Gives each type a name that no other has.
class TypeNames {
 public:
  std::string take(std::string_view wanted);
  // For each of a schema's definitions. `role` names its root, as in "Input".
  std::vector<std::string> take_for(const Schema& schema, std::string_view tool, std::string_view role);

 private:
  std::map<std::string, int> uses_;
};

// The groups that a tool's name passes through, and then its own.
using ToolPath = std::vector<std::string>;

// One step, if the name has an empty part or too many.
ToolPath path_of_tool(std::string_view name);

// Whether the tool after `tool`, in order, lies within it.
template <typename Tools>
bool is_group_too(const Tools& tools, typename Tools::const_iterator tool) {
  const auto next = std::next(tool);
  return next != tools.end() && next->first.size() > tool->first.size() &&
         std::equal(tool->first.begin(), tool->first.end(), next->first.begin());
}

}  // namespace sandboxd
