#include "worker/sql/script_values.h"

#include <algorithm>
#include <array>

#include <v8-isolate.h>
#include <v8-primitive.h>

#include "worker/bindings/natives.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using namespace duck;
using ScriptValue = v8::Local<v8::Value>;

constexpr int kDeepestShape = 40;

struct Shape {
  TypeId id = TypeId::Null;
  std::string name;
  std::vector<Shape> members;
};

// By the kinds of profiles/data/duckdb/rows.js.
constexpr auto kKinds = std::to_array<std::pair<std::string_view, TypeId>>({
    {"null", TypeId::Null},
    {"boolean", TypeId::Boolean},
    {"integer", TypeId::BigInt},
    {"long", TypeId::BigInt},
    {"huge", TypeId::Decimal},
    {"double", TypeId::Double},
    {"date", TypeId::Date},
    {"timestamp", TypeId::Timestamp},
    {"instant", TypeId::TimestampTz},
    {"text", TypeId::Varchar},
    {"bytes", TypeId::Blob},
    {"list", TypeId::List},
    {"struct", TypeId::Struct},
});

Result<Shape> read_shape(ScriptValue given, int depth = 0) {
  const auto parts = elements_of(given);
  const std::string kind = parts.size() < 2 ? "" : text_of(parts[0]);
  const auto* known = std::ranges::find_if(kKinds, [&](const auto& each) { return each.first == kind; });
  if (known == kKinds.end() || depth > kDeepestShape) return failure("a value has an unknown type");
  Shape shape{known->second, text_of(parts[1])};
  for (std::size_t at = 2; at < parts.size(); ++at) {
    auto member = read_shape(parts[at], depth + 1);
    RETURN_IF_FAILED(member);
    shape.members.push_back(std::move(*member));
  }
  if ((shape.id == TypeId::List || shape.id == TypeId::Struct) == shape.members.empty())
    return failure("a value has an unknown type");
  return shape;
}

// A table has no column of the type NULL, so there `for_nulls` stands in.
Owned<Type> type_of(const Shape& shape, TypeId for_nulls) {
  if (shape.id == TypeId::Decimal) return huge_integer_type();
  if (shape.members.empty())
    return Owned<Type>(duckdb_create_logical_type(shape.id == TypeId::Null ? for_nulls : shape.id));
  std::vector<Owned<Type>> owners;
  std::vector<Type*> types;
  std::vector<const char*> names;
  for (const Shape& member : shape.members) {
    types.push_back(owners.emplace_back(type_of(member, for_nulls)).get());
    names.push_back(member.name.c_str());
  }
  return Owned<Type>(shape.id == TypeId::List
                         ? duckdb_create_list_type(types[0])
                         : duckdb_create_struct_type(types.data(), names.data(), types.size()));
}

double number_of(ScriptValue value) {
  return value->IsNumber() ? value.As<v8::Number>()->Value() : 0;
}

__int128 integer_of(ScriptValue value) {
  if (!value->IsBigInt()) return value->IsNumber() ? value.As<v8::Integer>()->Value() : 0;
  std::array<std::uint64_t, 2> words{};
  int is_negative = 0;
  int count = words.size();
  value.As<v8::BigInt>()->ToWordsArray(&is_negative, &count, words.data());
  const auto size = static_cast<unsigned __int128>(words[1]) << 64 | words[0];
  return static_cast<__int128>(is_negative != 0 ? -size : size);
}

std::string bytes_in(ScriptValue value) {
  return value->IsArrayBufferView() ? std::string(std::string_view(bytes_of_view(value))) : text_of(value);
}

ScriptValue element_at(ScriptValue array, std::size_t index) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  if (!array->IsArray()) return v8::Null(isolate);
  return array.As<v8::Array>()
      ->Get(isolate->GetCurrentContext(), index)
      .FromMaybe(ScriptValue(v8::Null(isolate)));
}

std::size_t length_of(ScriptValue array) {
  return array->IsArray() ? array.As<v8::Array>()->Length() : 0;
}

void write_value(const Shape& shape, Vector* vector, Index row, ScriptValue value) {
  const auto put = [&]<typename Number>(Number number) {
    static_cast<Number*>(duckdb_vector_get_data(vector))[row] = number;
  };
  if (value->IsNullOrUndefined() || shape.id == TypeId::Null) {
    set_null(vector, row);
    // The members of a null struct must be null too.
    if (shape.id != TypeId::Struct) return;
  }
  switch (shape.id) {
    case TypeId::Boolean: return put(value->IsTrue());
    case TypeId::Decimal: return put(to_huge(integer_of(value)));
    case TypeId::Double: return put(number_of(value));
    case TypeId::Date: return put(static_cast<std::int32_t>(integer_of(value)));
    case TypeId::Varchar:
    case TypeId::Blob: {
      const std::string bytes = shape.id == TypeId::Blob ? bytes_in(value) : text_of(value);
      return duckdb_unsafe_vector_assign_string_element_len(vector, row, bytes.data(), bytes.size());
    }
    case TypeId::List: {
      const ListEntry entry{duckdb_list_vector_get_size(vector), length_of(value)};
      put(entry);
      duckdb_list_vector_reserve(vector, entry.offset + entry.length);
      duckdb_list_vector_set_size(vector, entry.offset + entry.length);
      for (Index at = 0; at < entry.length; ++at)
        write_value(shape.members[0], duckdb_list_vector_get_child(vector), entry.offset + at,
                    element_at(value, at));
      return;
    }
    case TypeId::Struct:
      for (Index at = 0; at < shape.members.size(); ++at)
        write_value(shape.members[at], duckdb_struct_vector_get_child(vector, at), row,
                    element_at(value, at));
      return;
    default: return put(static_cast<std::int64_t>(integer_of(value)));
  }
}

// Null if DuckDB refuses it.
Value* create_value(const Shape& shape, ScriptValue value) {
  if (value->IsNullOrUndefined()) return duckdb_create_null_value();
  const auto integer = static_cast<std::int64_t>(integer_of(value));
  const std::string bytes = bytes_in(value);
  switch (shape.id) {
    case TypeId::Null: return duckdb_create_null_value();
    case TypeId::Boolean: return duckdb_create_bool(value->IsTrue());
    // As a literal would be: functions such as round() take no BIGINT.
    case TypeId::BigInt:
      return value->IsInt32() ? duckdb_create_int32(static_cast<std::int32_t>(integer))
                              : duckdb_create_int64(integer);
    case TypeId::Decimal: return duckdb_create_hugeint(to_huge(integer_of(value)));
    case TypeId::Double: return duckdb_create_double(number_of(value));
    case TypeId::Date: return duckdb_create_date({static_cast<std::int32_t>(integer)});
    case TypeId::Timestamp: return duckdb_create_timestamp({integer});
    case TypeId::TimestampTz: return duckdb_create_timestamp_tz({integer});
    case TypeId::Varchar: return duckdb_create_varchar_length(bytes.data(), bytes.size());
    case TypeId::Blob:
      return duckdb_create_blob(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    default: break;
  }
  const bool is_list = shape.id == TypeId::List;
  const std::size_t count = is_list ? length_of(value) : shape.members.size();
  std::vector<Owned<Value>> owners(count);
  // DuckDB takes no null pointer, even for no elements.
  std::vector<Value*> parts(count + 1);
  for (std::size_t at = 0; at < count; ++at) {
    owners[at].reset(create_value(shape.members[is_list ? 0 : at], element_at(value, at)));
    parts[at] = owners[at].get();
  }
  return is_list
             ? duckdb_create_list_value(type_of(shape.members[0], TypeId::Null).get(), parts.data(), count)
             : duckdb_create_struct_value(type_of(shape, TypeId::Null).get(), parts.data());
}

class ScriptRows : public RowSource {
 public:
  ScriptRows(Shape shape, ScriptValue columns) : shape_(std::move(shape)), columns_(columns) {}

  std::vector<Field> fields() const override {
    std::vector<Field> all;
    all.reserve(shape_.members.size());
    for (const Shape& member : shape_.members) all.push_back({member.name, type_of(member, TypeId::Varchar)});
    return all;
  }

  Result<Index> fill(Chunk* chunk, Index most) override {
    const Index count = std::min<Index>(most, length_of(element_at(columns_, 0)) - written_);
    for (Index at = 0; at < shape_.members.size(); ++at) {
      const v8::HandleScope handles(v8::Isolate::GetCurrent());
      const ScriptValue values = element_at(columns_, at);
      Vector* vector = duckdb_data_chunk_get_vector(chunk, at);
      for (Index row = 0; row < count; ++row)
        write_value(shape_.members[at], vector, row, element_at(values, written_ + row));
    }
    written_ += count;
    return count;
  }

 private:
  Shape shape_;
  ScriptValue columns_;
  Index written_ = 0;
};

}  // namespace

std::string text_of(ScriptValue value) {
  if (!value->IsString()) return {};
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  return to_utf8(isolate, value.As<v8::String>(), value.As<v8::String>()->Utf8LengthV2(isolate));
}

v8::LocalVector<v8::Value> elements_of(ScriptValue array) {
  v8::LocalVector<v8::Value> elements(v8::Isolate::GetCurrent());
  for (std::size_t at = 0; at < length_of(array); ++at) elements.push_back(element_at(array, at));
  return elements;
}

Result<> store_columns(Database& database, std::string_view quoted_name, ScriptValue shape,
                       ScriptValue columns) {
  auto read = read_shape(shape);
  RETURN_IF_FAILED(read);
  ScriptRows rows(std::move(*read), columns);
  return database.store(quoted_name, rows);
}

Result<Owned<Value>> to_parameter(ScriptValue shape, ScriptValue value) {
  const auto read = read_shape(shape);
  RETURN_IF_FAILED(read);
  Owned<Value> made(create_value(*read, value));
  if (!made) return failure("a value cannot be bound");
  return made;
}

}  // namespace sandboxd
