// TypeScript's declarations, and the shell's, which borrow its types to describe JSON.

#include <algorithm>

#include "base/strings.h"
#include "ipc/json/writer.h"
#include "supervisor/api/tools/notation.h"

namespace sandboxd {
namespace {

// An object with no notes stays on one line up to this length.
constexpr std::size_t kLongestInlineObject = 80;

std::string doc_comment(const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string inside = lines.size() == 1 ? " " + lines.front() : "\n * " + join(lines, "\n * ") + "\n";
  for (std::size_t at = 0; (at = inside.find("*/", at)) != std::string::npos;) inside.insert(++at, "\\");
  return text("/**{} */\n", inside);
}

std::string doc_comment(const std::string& note) {
  return note.empty() ? "" : doc_comment(std::vector{note});
}

// `new(...)` would declare a constructor.
std::string property_key(const std::string& name) {
  return is_identifier(name) && name != "new" ? name : quote_json(name);
}

// Writes the types of one schema.
class TypeScriptTypes {
 public:
  TypeScriptTypes(const Schema& schema, std::vector<std::string> names)
      : schema_(schema), names_(std::move(names)) {}

  std::string root() const { return type_of(schema_.root); }

  std::string definitions() const {
    std::string all;
    for (std::size_t at = 0; at < names_.size(); ++at) {
      const Shape& shape = schema_.definitions[at].shape;
      all += text("{}type {} = {};\n", doc_comment(shape.note), names_[at], type_of(shape));
    }
    return all;
  }

 private:
  std::string type_of(const Shape& shape) const {
    using enum Shape::Kind;
    switch (shape.kind) {
      case Any: return "unknown";
      case Never: return "never";
      case Null: return "null";
      case Boolean: return "boolean";
      case Integer:
      case Number: return "number";
      case String: return "string";
      case Bytes: return "Uint8Array";
      case Literal: return shape.text;
      case Array: {
        const std::string element = type_of(shape.parts.front());
        return shape.parts.front().kind == Union ? text("({})[]", element) : element + "[]";
      }
      case Tuple: return text("[{}]", join(types_of(shape.parts), ", "));
      case Object: return object_of(shape);
      case Union: return join(types_of(shape.parts), " | ");
      case Reference: break;
    }
    return names_[shape.definition];
  }

  std::vector<std::string> types_of(const std::vector<Shape>& shapes) const {
    std::vector<std::string> types;
    types.reserve(shapes.size());
    for (const Shape& shape : shapes) types.push_back(type_of(shape));
    return types;
  }

  std::string object_of(const Shape& object) const {
    std::vector<std::string> members;
    members.reserve(object.fields.size() + 1);
    for (const auto& [name, is_required, shape] : object.fields) {
      members.push_back(text("{}{}{}: {}", doc_comment(shape.note), property_key(name),
                             is_required ? "" : "?", type_of(shape)));
    }
    // An index signature must admit the named members too.
    if (!object.parts.empty())
      members.push_back("[key: string]: " + (members.empty() ? type_of(object.parts.front()) : "unknown"));
    if (members.empty()) return "{}";
    const std::string line = join(members, "; ");
    if (line.size() <= kLongestInlineObject && !line.contains('\n')) return text("{{ {} }}", line);
    return text("{{\n{};\n}}", prefix_lines(join(members, ";\n"), "  "));
  }

  const Schema& schema_;
  std::vector<std::string> names_;
};

// The type of an input or an output. Its definitions are added to `definitions`.
std::string write_type(const Schema& schema, std::vector<std::string> names, std::string& definitions) {
  const TypeScriptTypes types(schema, std::move(names));
  definitions += types.definitions();
  return types.root();
}

bool may_be_left_out(const Shape& input) {
  return input.kind == Shape::Kind::Object && std::ranges::none_of(input.fields, &Shape::Field::is_required);
}

class TypeScriptNotation final : public Notation {
 public:
  std::size_t add(const TypedTool& tool) override {
    const std::size_t before = types_.size();
    std::string parameters = "...args: any[]";
    if (tool.input) {
      parameters = text("input{}: {}", may_be_left_out(tool.input->root) ? "?" : "",
                        write_type(*tool.input, names_.take_for(*tool.input, tool.name, "Input"), types_));
    }
    const std::string result =
        tool.output ? write_type(*tool.output, names_.take_for(*tool.output, tool.name, "Output"), types_)
                    : "any";
    Method method{doc_comment(tool.description), text("({}): Promise<{}>;\n", parameters, result)};
    const std::size_t size = tool.name.size() + method.comment.size() + method.signature.size();
    methods_.emplace(path_of_tool(tool.name), std::move(method));
    return size + types_.size() - before;
  }

  std::string declarations() const override {
    std::string all = text("{}{}declare const tools: {{\n", types_, types_.empty() ? "" : "\n");
    ToolPath open;
    const auto write = [&](std::string_view lines) {
      all += prefix_lines(lines, std::string(2 * open.size() + 2, ' '));
    };
    const auto move_to = [&](const ToolPath& group) {
      while (std::ranges::mismatch(open, group).in1 != open.end()) {
        open.pop_back();
        write("};\n");
      }
      while (open.size() < group.size()) {
        write(property_key(group[open.size()]) + ": {\n");
        open.push_back(group[open.size()]);
      }
    };
    for (auto tool = methods_.begin(); tool != methods_.end(); ++tool) {
      const auto& [path, method] = *tool;
      const bool is_group = is_group_too(methods_, tool);
      move_to(is_group ? path : ToolPath(path.begin(), path.end() - 1));
      write(method.comment + (is_group ? "" : property_key(path.back())) + method.signature);
    }
    move_to({});
    return all + "};\n";
  }

  std::string_view introduction() const override {
    return "These tools are in the global `tools`. Await each call. One that fails or is refused throws a "
           "`ToolError`, with `message` and `code`.";
  }
  std::string_view fence_label() const override { return "ts"; }

 private:
  struct Method {
    std::string comment;
    std::string signature;
  };

  TypeNames names_;
  std::string types_;
  std::map<ToolPath, Method> methods_;
};

std::string shell_word(std::string_view name) {
  const auto is_plain = [](char each) {
    return each == '.' || each == '-' || is_identifier(text("_{}", each));
  };
  if (std::ranges::all_of(name, is_plain)) return std::string(name);
  std::string quoted = "$'";
  for (const char each : name) {
    const bool is_control = each >= 0 && each < ' ';
    quoted +=
        is_control || each == '\'' || each == '\\' ? text("\\x{:02x}", int{each}) : std::string(1, each);
  }
  return quoted + "'";
}

class ShellNotation final : public Notation {
 public:
  std::size_t add(const TypedTool& tool) override {
    std::string about;
    for (const std::string& line : tool.description) about += line + "\n";
    std::string types;
    if (tool.input)
      about += text("INPUT: {}\n",
                    write_type(*tool.input, names_.take_for(*tool.input, tool.name, "Input"), types));
    if (tool.output)
      about += text("Prints: {}\n",
                    write_type(*tool.output, names_.take_for(*tool.output, tool.name, "Output"), types));
    std::string usage = text("{}tools {} {}\n", prefix_lines(about + types, "# "), shell_word(tool.name),
                             tool.input ? "INPUT" : "[JSON...]");
    return usages_.emplace(tool.name, std::move(usage)).first->second.size();
  }

  std::string declarations() const override {
    std::string all;
    for (const auto& [name, usage] : usages_) all += (all.empty() ? "" : "\n") + usage;
    return all;
  }

  std::string_view introduction() const override {
    return "The command `tools` calls these tools, as in `tools NAME '{\"key\": 1}'`. INPUT is JSON, whose "
           "type "
           "is given as in TypeScript, or `-` for JSON on standard input. It prints the answer as JSON, so "
           "pipe "
           "it to `jq`. A call that fails or is refused prints why, and its status is 1.";
  }
  std::string_view fence_label() const override { return "sh"; }

 private:
  TypeNames names_;
  std::map<std::string, std::string> usages_;
};

}  // namespace

std::unique_ptr<Notation> typescript_notation() {
  return std::make_unique<TypeScriptNotation>();
}

std::unique_ptr<Notation> shell_notation() {
  return std::make_unique<ShellNotation>();
}

}  // namespace sandboxd
