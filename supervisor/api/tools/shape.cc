#include "supervisor/api/tools/shape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/result.h"
#include "base/strings.h"
#include "base/units.h"
#include "ipc/json/value.h"

namespace sandboxd {
namespace {

using Kind = Shape::Kind;

// References can make a small schema unfold without end, so all that is read or copied is paid for, roughly
// in bytes of the declaration.
constexpr std::int64_t kSchemaBudget = 48 * kKiB;
constexpr std::int64_t kNodeCost = 24;
constexpr std::int64_t kIndentCost = 4;
constexpr int kDeepestSchema = 32;
constexpr std::size_t kLongestNote = 1000;
constexpr std::size_t kLongestValue = 200;
constexpr std::size_t kMostLiterals = 256;
// Generators give every integer these bounds, which tell a model nothing.
constexpr double kLargestSafeInteger = 9007199254740991.0;

constexpr auto kConstraints = std::to_array<std::string_view>(
    {"default", "format", "pattern", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum",
     "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "deprecated"});

std::int64_t cost_of(const Shape& shape) {
  std::int64_t cost = kNodeCost + std::ssize(shape.text) + std::ssize(shape.note);
  for (const Shape& part : shape.parts) cost += cost_of(part);
  for (const Shape::Field& field : shape.fields) cost += std::ssize(field.name) + cost_of(field.shape);
  return cost;
}

Shape union_of(std::vector<Shape> choices) {
  Shape all{Kind::Union};
  for (Shape& choice : choices) {
    if (choice.kind == Kind::Any) return {};
    if (choice.kind == Kind::Union) {
      std::ranges::move(choice.parts, std::back_inserter(all.parts));
    } else if (choice.kind != Kind::Never) {
      all.parts.push_back(std::move(choice));
    }
  }
  if (all.parts.empty()) return {Kind::Never};
  if (all.parts.size() == 1) return std::move(all.parts.front());
  return all;
}

// One step of a JSON Pointer.
std::string unescape_step(std::string_view step) {
  std::string key;
  for (std::size_t at = 0; at < step.size(); ++at) {
    const bool is_escape = step.substr(at, 2) == "~0" || step.substr(at, 2) == "~1";
    key += !is_escape ? step[at] : step[++at] == '0' ? '~' : '/';
  }
  return key;
}

class SchemaReader {
 public:
  explicit SchemaReader(std::string_view json) : document_(json) {}

  Schema read() {
    Schema schema{.root = read(document_, {})};
    // Reading one may find more.
    while (schema.definitions.size() < found_.size()) {
      auto [name, target] = found_[schema.definitions.size()];
      schema.definitions.push_back({std::move(name), read(target, {})});
    }
    return schema;
  }

 private:
  struct Place {
    int depth = 0;
    // Inside an array or an object, a `$ref` becomes a name. Elsewhere it is replaced by its target.
    bool names_references = false;

    Place inside() const { return {depth + 1, true}; }
  };

  bool spend(std::int64_t cost) { return (budget_ -= cost) > 0; }

  // Text that is cut or dropped is cheaper than what is shown, but not free.
  std::string paid(std::string copied) {
    spend(std::ssize(copied) / 32);
    return copied;
  }

  std::vector<JsonValue> elements_of(const JsonValue& array) {
    if (budget_ <= 0) return {};
    std::vector<JsonValue> elements = array.elements();
    spend(std::ssize(elements));
    return elements;
  }

  // Boost writes 1.5 as 1.5E0.
  std::string json_of(const JsonValue& value) {
    const auto number = value.number();
    if (number && !value.integer() && std::isfinite(*number)) return text("{}", *number);
    std::string json = value.str();
    spend(std::ssize(json) / 4);
    return json;
  }

  Shape read(const JsonValue& schema, Place place) {
    if (schema.is_false()) return {Kind::Never};
    // What lies deeper is indented further.
    if (!spend(kNodeCost + (kIndentCost * place.depth)) || place.depth > kDeepestSchema) return {};
    const auto all_of = elements_of(schema["allOf"]);
    Shape shape = read_own(schema, place);
    // Only what is spelled out can be merged.
    const bool merges = all_of.size() > 1 || !shape.fields.empty();
    const Place beside{place.depth + 1, place.names_references && !merges};
    if (schema.has("$ref")) shape = merge(std::move(shape), follow(paid(schema["$ref"].string()), beside));
    for (const JsonValue& part : all_of) shape = merge(std::move(shape), read(part, beside));
    for (const std::string_view key : {"anyOf", "oneOf"}) {
      std::vector<Shape> choices = read_each(schema[key], beside);
      if (!choices.empty()) shape = merge(std::move(shape), union_of(std::move(choices)));
    }
    std::string note = note_of(schema);
    // OpenAPI's way to say it.
    if (schema["nullable"].is_true()) shape = union_of({std::move(shape), {Kind::Null}});
    if (!note.empty()) shape.note = std::move(note);
    return shape;
  }

  std::vector<Shape> read_each(const JsonValue& schemas, Place place) {
    std::vector<Shape> shapes;
    for (const JsonValue& schema : elements_of(schemas)) {
      if (budget_ <= 0) return {Shape()};
      shapes.push_back(read(schema, place));
    }
    return shapes;
  }

  // What it says without other schemas beside it.
  Shape read_own(const JsonValue& schema, Place place) {
    std::vector<Shape> choices;
    const auto values = schema.has("const") ? std::vector{schema["const"]} : elements_of(schema["enum"]);
    if (!values.empty() && values.size() <= kMostLiterals) {
      for (const JsonValue& value : values) choices.push_back(read_literal(value));
      if (Shape literals = union_of(std::exchange(choices, {})); literals.kind != Kind::Any) return literals;
    }
    std::set<std::string> seen;
    auto types = elements_of(schema["type"]);
    if (types.empty()) types = {schema["type"]};
    for (const JsonValue& type : types) {
      std::string name = paid(type.string());
      if (!seen.insert(name).second) continue;
      choices.push_back(read_type(name, schema, place));
      if (choices.back().kind == Kind::Any) break;
    }
    return union_of(std::move(choices));
  }

  Shape read_literal(const JsonValue& value) {
    if (value.is_null()) return {Kind::Null};
    if (budget_ <= 0) return {};
    std::string json = json_of(value);
    const bool is_simple = !json.starts_with('{') && !json.starts_with('[') && json.size() <= kLongestValue;
    if (!is_simple || !spend(std::ssize(json))) return {};
    return {Kind::Literal, std::move(json)};
  }

  Shape read_type(std::string_view type, const JsonValue& schema, Place place) {
    if (type == "null") return {Kind::Null};
    if (type == "boolean") return {Kind::Boolean};
    if (type == "integer") return {Kind::Integer};
    if (type == "number") return {Kind::Number};
    if (type == "string") return {Kind::String};
    // Not JSON Schema's: bytes travel as a tag, and JSON has no such type.
    if (type == "bytes") return {Kind::Bytes};
    if (type == "array" || (type.empty() && (schema.has("items") || schema.has("prefixItems"))))
      return read_array(schema, place);
    if (type == "object" || (type.empty() && schema.has("properties"))) return read_object(schema, place);
    return {};
  }

  Shape read_array(const JsonValue& schema, Place place) {
    // Before the draft of 2020, a tuple was a list in `items`.
    auto parts = read_each(schema[schema.has("prefixItems") ? "prefixItems" : "items"], place.inside());
    if (budget_ <= 0) return {};
    if (!parts.empty()) return {.kind = Kind::Tuple, .parts = std::move(parts)};
    return {.kind = Kind::Array, .parts = {read(schema["items"], place.inside())}};
  }

  Shape read_object(const JsonValue& schema, Place place) {
    Shape object{Kind::Object};
    std::set<std::string> required;
    for (const JsonValue& name : elements_of(schema["required"])) required.insert(paid(name.string()));
    const auto properties = schema["properties"].members();
    spend(std::ssize(properties));
    for (const auto& [name, property] : properties) {
      if (!spend(std::ssize(name))) break;
      object.fields.push_back({name, required.contains(name), read(property, place.inside())});
    }
    const JsonValue more = schema["additionalProperties"];
    if (object.fields.size() < properties.size()) {
      object.parts.emplace_back();
    } else if (schema.has("additionalProperties") ? !more.is_false() : !schema.has("properties")) {
      object.parts.push_back(read(more, place.inside()));
    }
    return object;
  }

  Shape follow(const std::string& reference, Place place) {
    if (reference != "#" && !reference.starts_with("#/")) return {};
    const bool is_circular = !place.names_references && std::ranges::contains(inlined_, reference);
    if (is_circular || !spend(std::ssize(reference))) return {};
    JsonValue target = document_;
    std::string name;
    for (const std::string_view step : split(std::string_view(reference).substr(1), "/")) {
      name = unescape_step(step);
      const auto elements = elements_of(target);
      const std::int64_t index = parse_integer(name).value_or(-1);
      const bool is_index = index >= 0 && index < std::ssize(elements);
      target = is_index ? elements[static_cast<std::size_t>(index)] : target[name];
    }
    if (place.names_references) {
      const auto [known, is_new] = definitions_.emplace(reference, found_.size());
      if (is_new) found_.emplace_back(std::move(name), target);
      return {.kind = Kind::Reference, .definition = known->second};
    }
    inlined_.push_back(reference);
    Shape shape = read(target, place);
    inlined_.pop_back();
    return shape;
  }

  // What fits both, as nearly as a type can say it.
  Shape merge(Shape first, Shape second) {
    if (second.kind == Kind::Any) return first;
    if (first.kind == Kind::Any) return second;
    if (first.kind == Kind::Union && second.kind == Kind::Object) std::swap(first, second);
    if (first.kind != Kind::Object)
      return first.kind == Kind::Literal || first.kind == Kind::Union ? first : second;
    if (second.kind == Kind::Union) {
      for (Shape& choice : second.parts) {
        if (!spend(cost_of(first))) return {};
        choice = merge(first, std::move(choice));
      }
    }
    if (second.kind != Kind::Object) return second;
    if (!spend(std::ssize(first.fields) * std::ssize(second.fields) / 8)) return {};
    if (first.fields.empty() || second.parts.empty()) first.parts = std::move(second.parts);
    for (Shape::Field& field : second.fields) {
      const auto same = std::ranges::find(first.fields, field.name, &Shape::Field::name);
      if (same == first.fields.end()) {
        first.fields.push_back(std::move(field));
      } else {
        same->is_required = same->is_required || field.is_required;
        same->shape = merge(std::move(same->shape), std::move(field.shape));
      }
    }
    return first;
  }

  std::string note_of(const JsonValue& schema) {
    if (budget_ <= 0) return {};
    const std::string description = paid(schema["description"].string());
    std::string note = join(split(utf8_prefix(description, kLongestNote), " \t\r\n"), " ");
    std::vector<std::string> constraints;
    for (const std::string_view key : kConstraints) {
      const JsonValue value = schema[key];
      if (!schema.has(key) || (key != "default" && value.is_false())) continue;
      const std::string json = json_of(value);
      if (json.size() <= kLongestValue && std::abs(value.number().value_or(0)) != kLargestSafeInteger)
        constraints.push_back(text("{}: {}", key, json));
    }
    if (!constraints.empty()) note += text("{}({})", note.empty() ? "" : " ", join(constraints, ", "));
    note = printable(note);
    spend(std::ssize(note));
    return note;
  }

  JsonValue document_;
  std::int64_t budget_ = kSchemaBudget;
  // From a `$ref` to its place in `found_`.
  std::map<std::string, std::size_t> definitions_;
  std::vector<std::pair<std::string, JsonValue>> found_;
  // The references that are being replaced by their targets.
  std::vector<std::string> inlined_;
};

}  // namespace

Schema read_schema(std::string_view json) {
  return SchemaReader(json).read();
}

}  // namespace sandboxd
