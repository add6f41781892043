#include "worker/sql/results.h"

#include <cstring>

#include <v8-array-buffer.h>
#include <v8-primitive.h>

#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using namespace duck;

// Of one value in a vector's data. None for a type that lies elsewhere, or that JavaScript has no form for.
std::size_t width_of(TypeId id) {
  using enum TypeId;
  switch (id) {
    case Boolean:
    case TinyInt:
    case UTinyInt: return 1;
    case SmallInt:
    case USmallInt: return 2;
    case Integer:
    case UInteger:
    case Float:
    case Date: return 4;
    case BigInt:
    case UBigInt:
    case Double:
    case Time:
    case TimeTz:
    case TimeNs:
    case Timestamp:
    case TimestampS:
    case TimestampMs:
    case TimestampNs:
    case TimestampTz: return 8;
    case HugeInt:
    case UHugeInt:
    case Uuid:
    case Interval:
    case List:
    case Map: return 16;
    default: return 0;
  }
}

class Copier {
 public:
  explicit Copier(v8::Isolate* isolate) : isolate_(isolate) {}

  bool lacked_memory() const { return lacked_memory_; }

  v8::Local<v8::Value> chunk(QueryResult& result, Chunk* rows) {
    Copy copy(isolate_, TypeId::Struct, duckdb_data_chunk_get_size(rows));
    for (Index at = 0; at < duckdb_column_count(&result); ++at)
      copy.members.push_back(
          vector(duckdb_column_name(&result, at), duckdb_data_chunk_get_vector(rows, at), copy.length));
    return finish("", nullptr, copy);
  }

 private:
  struct Copy {
    Copy(v8::Isolate* isolate, TypeId type_id, Index count)
        : id(type_id), length(count), values(v8::Undefined(isolate)), members(isolate) {}

    TypeId id;
    Index length;
    v8::Local<v8::Value> values;
    v8::LocalVector<v8::Value> members;
    // A decimal's scale, or an array's size.
    Index detail = 0;
  };

  v8::Local<v8::Value> vector(std::string_view name, Vector* from, Index length) {
    const Owned<Type> type(duckdb_vector_get_column_type(from));
    Copy copy(isolate_, duckdb_get_type_id(type.get()), length);
    void* data = duckdb_vector_get_data(from);
    const auto string_at = [&](Index row) {
      String* string = static_cast<String*>(data) + row;
      return std::string_view(duckdb_string_t_data(string), string->length);
    };
    std::size_t width = width_of(copy.id);
    switch (copy.id) {
      case TypeId::Varchar:
        copy.values = each_valid(from, length, [&](Index row) { return string(string_at(row)); });
        break;
      case TypeId::Blob:
      case TypeId::Bit:
      case TypeId::BigNum:
        copy.values = each_valid(from, length, [&](Index row) { return bytes(string_at(row)); });
        break;
      case TypeId::Enum:
        copy.values =
            each_valid(from, length, [&, size = width_of(duckdb_enum_internal_type(type.get()))](Index row) {
              Index place = 0;
              std::memcpy(&place, static_cast<char*>(data) + row * size, size);
              return string(Owned<char>(duckdb_enum_dictionary_value(type.get(), place)).get());
            });
        break;
      case TypeId::Decimal:
        width = width_of(duckdb_decimal_internal_type(type.get()));
        copy.detail = duckdb_decimal_scale(type.get());
        break;
      case TypeId::List:
      case TypeId::Map:
        copy.members.push_back(
            vector("", duckdb_list_vector_get_child(from), duckdb_list_vector_get_size(from)));
        break;
      case TypeId::Array:
        copy.detail = duckdb_array_type_array_size(type.get());
        copy.members.push_back(vector("", duckdb_array_vector_get_child(from), length * copy.detail));
        break;
      case TypeId::Struct:
      case TypeId::Union:
        for (Index at = 0; at < duckdb_struct_type_child_count(type.get()); ++at) {
          const Owned<char> member(duckdb_struct_type_child_name(type.get(), at));
          copy.members.push_back(vector(member.get(), duckdb_struct_vector_get_child(from, at), length));
        }
        break;
      default: break;
    }
    if (width > 0) copy.values = bytes({static_cast<char*>(data), length * width});
    return finish(name, duckdb_vector_get_validity(from), copy);
  }

  v8::Local<v8::Value> finish(std::string_view name, const std::uint64_t* validity, Copy& copy) {
    const auto number = [this](auto value) { return v8::Number::New(isolate_, static_cast<double>(value)); };
    std::array<v8::Local<v8::Value>, 7> parts{
        string(name),
        number(std::to_underlying(copy.id)),
        number(copy.length),
        validity == nullptr ? v8::Undefined(isolate_).As<v8::Value>()
                            : bytes({reinterpret_cast<const char*>(validity), (copy.length + 7) / 8}),
        copy.values,
        v8::Array::New(isolate_, copy.members.data(), copy.members.size()),
        number(copy.detail)};
    return v8::Array::New(isolate_, parts.data(), parts.size());
  }

  // What lies in the place of a null may point anywhere.
  v8::Local<v8::Value> each_valid(Vector* from, Index length, const auto& copy_row) {
    std::uint64_t* validity = duckdb_vector_get_validity(from);
    v8::LocalVector<v8::Value> values(isolate_);
    values.reserve(length);
    for (Index row = 0; row < length && !lacked_memory_; ++row)
      values.push_back(duckdb_validity_row_is_valid(validity, row) ? copy_row(row)
                                                                   : v8::Null(isolate_).As<v8::Value>());
    return v8::Array::New(isolate_, values.data(), values.size());
  }

  v8::Local<v8::Value> string(std::string_view content) {
    if (content.size() <= static_cast<std::size_t>(v8::String::kMaxLength)) return to_js(isolate_, content);
    return give_up();
  }

  v8::Local<v8::Value> bytes(std::string_view content) {
    v8::Local<v8::ArrayBuffer> buffer;
    if (!v8::ArrayBuffer::MaybeNew(isolate_, content.size(),
                                   v8::BackingStoreInitializationMode::kUninitialized)
             .ToLocal(&buffer))
      return give_up();
    content.copy(static_cast<char*>(buffer->Data()), content.size());
    return buffer;
  }

  v8::Local<v8::Value> give_up() {
    lacked_memory_ = true;
    return v8::Undefined(isolate_);
  }

  v8::Isolate* isolate_;
  bool lacked_memory_ = false;
};

}  // namespace

Result<v8::Local<v8::Value>> fetch_rows(v8::Isolate* isolate, QueryResult& result) {
  const Owned<Chunk> rows(duckdb_fetch_chunk(result));
  if (const char* error = duckdb_result_error(&result)) return std::unexpected(error);
  if (!rows) return v8::Undefined(isolate);
  Copier copier(isolate);
  const v8::Local<v8::Value> copy = copier.chunk(result, rows.get());
  if (copier.lacked_memory()) return failure("Out of Memory Error: the result does not fit");
  return copy;
}

}  // namespace sandboxd
