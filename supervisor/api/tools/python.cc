// Python's stubs.

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "ipc/json/writer.h"
#include "supervisor/api/tools/notation.h"

namespace sandboxd {
namespace {

constexpr auto kPythonKeywords = std::to_array<std::string_view>(
    {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
     "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
     "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
     "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
constexpr std::string_view kIndent = "    ";

// Python changes a name with two underscores in front, inside a class.
bool is_python_name(std::string_view name) {
  return is_identifier(name) && !name.starts_with("__") && !std::ranges::contains(kPythonKeywords, name);
}

bool has_python_names(const Shape& object) {
  return std::ranges::all_of(object.fields, is_python_name, &Shape::Field::name);
}

std::string line_comment(std::string_view note) {
  return note.empty() ? "" : text("  # {}", note);
}

std::string docstring(const std::vector<std::string>& lines) {
  if (lines.empty()) return "...\n";
  std::string inside;
  const std::string joined = join(lines, "\n") + (lines.size() > 1 ? "\n" : "");
  for (std::size_t at = 0; at < joined.size(); ++at) {
    const bool could_end_it = joined[at] == '"' && (at + 1 == joined.size() || joined[at + 1] == '"');
    if (could_end_it || joined[at] == '\\') inside += '\\';
    inside += joined[at];
  }
  return text("\"\"\"{}\"\"\"\n", inside);
}

// Writes the types of one schema. An object with fields needs a class, which is added to `classes`.
class PythonTypes {
 public:
  PythonTypes(const Schema& schema, std::string_view tool, std::string_view role, TypeNames& taken,
              std::string& classes)
      : names_(taken.take_for(schema, tool, role)), taken_(taken), classes_(classes) {
    for (std::size_t at = 0; at < names_.size(); ++at) {
      const Shape& shape = schema.definitions[at].shape;
      if (shape.fields.empty()) {
        const std::string type = type_of(shape, pascal_case(names_[at]));
        classes_ += text("type {} = {}{}\n\n", names_[at], type, line_comment(shape.note));
      } else {
        add_class(shape, names_[at], shape.note);
      }
    }
  }

  // `name` is for the class that it may need.
  std::string type_of(const Shape& shape, const std::string& name) {
    using enum Shape::Kind;
    switch (shape.kind) {
      case Any: return "Any";
      case Never: return "Never";
      case Null: return "None";
      case Boolean: return "bool";
      case Integer: return "int";
      case Number: return "float";
      case String: return "str";
      case Bytes: return "bytes";
      case Literal: return union_of({shape}, name);
      case Array: return text("list[{}]", type_of(shape.parts.front(), name + "Item"));
      case Tuple: {
        std::vector<std::string> types;
        types.reserve(shape.parts.size());
        for (const Shape& part : shape.parts) types.push_back(type_of(part, name + "Item"));
        return text("tuple[{}]", join(types, ", "));
      }
      case Object:
        if (!shape.fields.empty()) return add_class(shape, taken_.take(name), "");
        return text("dict[str, {}]",
                    shape.parts.empty() ? "Any" : type_of(shape.parts.front(), name + "Value"));
      case Union: return union_of(shape.parts, name);
      case Reference: break;
    }
    return names_[shape.definition];
  }

  // Keywords where every field can be one, and else the one argument as it is.
  std::string parameters_of(const Shape& input, const std::string& name) {
    if (input.kind != Shape::Kind::Object || !has_python_names(input))
      return text("input: {}, /", type_of(input, name + "Input"));
    std::string lines = input.fields.empty() ? "" : "*,\n";
    for (const auto& [field, is_required, shape] : input.fields) {
      lines += text("{}: {}{},{}\n", field, type_of(shape, name + pascal_case(field)),
                    is_required ? "" : " = ...", line_comment(shape.note));
    }
    if (!input.parts.empty()) {
      const bool is_taken = std::ranges::contains(input.fields, "more", &Shape::Field::name);
      lines +=
          text("**{}: {},\n", is_taken ? "__more" : "more", type_of(input.parts.front(), name + "Value"));
    }
    return lines.empty() ? "" : "\n" + prefix_lines(lines, kIndent);
  }

 private:
  std::string union_of(const std::vector<Shape>& choices, const std::string& name) {
    std::vector<std::string> literals;
    std::vector<std::string> types;
    for (const Shape& choice : choices) {
      if (choice.kind != Shape::Kind::Literal) {
        types.push_back(type_of(choice, name));
      } else {
        literals.push_back(choice.text == "true" ? "True" : choice.text == "false" ? "False" : choice.text);
      }
    }
    if (!literals.empty()) types.insert(types.begin(), text("Literal[{}]", join(literals, ", ")));
    return join(types, " | ");
  }

  std::string add_class(const Shape& object, std::string name, std::string_view note) {
    const bool is_plain = has_python_names(object);
    std::string lines;
    for (const auto& [field, is_required, shape] : object.fields) {
      const std::string type = type_of(shape, pascal_case(name) + pascal_case(field));
      lines += text("{}: {}{}{}\n", is_plain ? field : quote_json(field),
                    is_required ? type : text("NotRequired[{}]", type), is_plain ? "" : ",",
                    line_comment(shape.note));
    }
    lines = prefix_lines(lines, kIndent);
    classes_ += is_plain
                    ? text("class {}(TypedDict):{}\n{}\n", name, line_comment(note), lines)
                    : text("{0} = TypedDict(\"{0}\", {{{1}\n{2}}})\n\n", name, line_comment(note), lines);
    return name;
  }

  std::vector<std::string> names_;
  TypeNames& taken_;
  std::string& classes_;
};

class PythonNotation final : public Notation {
 public:
  std::size_t add(const TypedTool& tool) override {
    const std::size_t before = classes_.size();
    const std::string name = pascal_case(tool.name);
    const std::string parameters =
        tool.input
            ? PythonTypes(*tool.input, name, "Input", names_, classes_).parameters_of(tool.input->root, name)
            : "*args: Any, **kwargs: Any";
    const std::string result = tool.output ? PythonTypes(*tool.output, name, "Output", names_, classes_)
                                                 .type_of(tool.output->root, name + "Output")
                                           : "Any";
    std::string function =
        text("({}) -> {}:\n{}", parameters, result, prefix_lines(docstring(tool.description), kIndent));
    const std::size_t size = tool.name.size() + function.size();
    functions_.emplace(path_of_tool(tool.name), std::move(function));
    return size + classes_.size() - before;
  }

  std::string declarations() const override {
    std::string members;
    std::string others;
    TypeNames other_names;
    ToolPath open;
    for (auto tool = functions_.begin(); tool != functions_.end(); ++tool) {
      const auto& [path, function] = *tool;
      if (!std::ranges::all_of(path, is_python_name) || is_group_too(functions_, tool)) {
        const std::string name = join(path, ".");
        others += text("\n# Call this as tools[{}](...)\nasync def _{}{}", quote_json(name),
                       other_names.take(pascal_case(name)), function);
        continue;
      }
      const auto write = [&](std::string_view lines) {
        members += prefix_lines(lines, std::string(kIndent.size() * (open.size() + 1), ' '));
      };
      open.erase(std::ranges::mismatch(open, path).in1, open.end());
      while (open.size() + 1 < path.size()) {
        write(text("class {}:\n", path[open.size()]));
        open.push_back(path[open.size()]);
      }
      write(text("@staticmethod\nasync def {}{}", path.back(), function));
    }
    return text("{}class tools:\n{}{}", classes_, members.empty() ? "    ...\n" : members, others);
  }

  std::string_view introduction() const override {
    return "These tools are in the global `tools`. Await each call. The classes only describe plain dicts, "
           "and "
           "do not exist in the script. A call that fails or is refused raises `ToolError`, which has a "
           "`code`.";
  }
  std::string_view fence_label() const override { return "python"; }

 private:
  TypeNames names_;
  std::string classes_;
  // All that follows each one's name.
  std::map<ToolPath, std::string> functions_;
};

}  // namespace

std::unique_ptr<Notation> python_notation() {
  return std::make_unique<PythonNotation>();
}

}  // namespace sandboxd
