#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sandboxd {

// What a JSON Schema says, as far as the types of a language can say it. The rest is in the notes.
struct Shape {
  enum class Kind : std::uint8_t {
    Any,
    Never,
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Bytes,
    // `text` is its JSON.
    Literal,
    // `parts` has its elements' shape.
    Array,
    Tuple,
    // `parts` has the shape of any members beyond `fields`, or nothing.
    Object,
    Union,
    // One of the schema's definitions.
    Reference,
  };
  struct Field;

  Kind kind = Kind::Any;
  std::string text;
  std::size_t definition = 0;
  std::vector<Shape> parts;
  std::vector<Field> fields;
  // Its description and constraints, on one line.
  std::string note;
};

struct Shape::Field {
  std::string name;
  bool is_required = false;
  Shape shape;
};

struct Schema {
  struct Definition {
    // The last step of the `$ref` that leads to it. Empty for the root.
    std::string name;
    Shape shape;
  };

  Shape root;
  // A Reference lies only inside an array or an object, so no definition is merely a name for itself.
  std::vector<Definition> definitions;
};

// It never fails, and its work and its result are bounded. What is malformed, lies in another document or
// comes past the bounds is Any.
Schema read_schema(std::string_view json);

}  // namespace sandboxd
