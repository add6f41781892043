#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

// The part of DuckDB's stable C API that is used here, as of 1.5. conda-forge has the library without its
// header.
namespace sandboxd::duck {

using Index = std::uint64_t;

// Each is known only by its address.
struct Instance;
struct Config;
struct Connection;
struct Statements;
struct Prepared;
struct Type;
struct Value;
struct Chunk;
struct Vector;
struct Function;
struct Cast;
struct BindInfo;
struct InitInfo;
struct CallInfo;

// NOLINTBEGIN(performance-enum-size): C's enums are ints.
enum class State : int { Success, Error };

// profiles/data/duckdb/results.js has them all.
enum class TypeId : int {
  Boolean = 1,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  UTinyInt,
  USmallInt,
  UInteger,
  UBigInt,
  Float,
  Double,
  Timestamp,
  Date,
  Time,
  Interval,
  HugeInt,
  Varchar,
  Blob,
  Decimal,
  TimestampS,
  TimestampMs,
  TimestampNs,
  Enum,
  List,
  Struct,
  Map,
  Uuid,
  Union,
  Bit,
  TimeTz,
  TimestampTz,
  UHugeInt,
  Array,
  BigNum = 35,
  Null,
  TimeNs = 39,
};

enum class StatementType : int { Set = 20 };
// NOLINTEND(performance-enum-size)

struct QueryResult {
  std::array<std::uint64_t, 6> opaque;
};

struct HugeInt {
  std::uint64_t lower;
  std::int64_t upper;
};

struct ListEntry {
  Index offset;
  Index length;
};

// Up to twelve bytes themselves, padded with zeros. Of more, the first four and then the address of all.
struct String {
  std::uint32_t length;
  std::array<char, 12> content;
};

// Days or microseconds since 1970, which the API wraps like this.
template <typename Number>
struct Since1970 {
  Number count;
};

extern "C" {
#pragma GCC visibility push(default)
void duckdb_free(void*);
Index duckdb_vector_size();

State duckdb_create_config(Config**);
State duckdb_set_config(Config*, const char* name, const char* value);
void duckdb_destroy_config(Config**);
State duckdb_open_ext(const char* path, Instance**, Config*, char** error);
void duckdb_close(Instance**);
State duckdb_connect(Instance*, Connection**);
void duckdb_disconnect(Connection**);

State duckdb_query(Connection*, const char* sql, QueryResult*);
Index duckdb_extract_statements(Connection*, const char* sql, Statements**);
const char* duckdb_extract_statements_error(Statements*);
void duckdb_destroy_extracted(Statements**);
State duckdb_prepare_extracted_statement(Connection*, Statements*, Index, Prepared**);
const char* duckdb_prepare_error(Prepared*);
Index duckdb_nparams(Prepared*);
State duckdb_bind_value(Prepared*, Index from_one, Value*);
State duckdb_execute_prepared(Prepared*, QueryResult*);
void duckdb_destroy_prepare(Prepared**);

const char* duckdb_result_error(QueryResult*);
StatementType duckdb_result_statement_type(QueryResult);
Index duckdb_column_count(QueryResult*);
const char* duckdb_column_name(QueryResult*, Index);
Chunk* duckdb_fetch_chunk(QueryResult);
void duckdb_destroy_result(QueryResult*);

Index duckdb_data_chunk_get_size(Chunk*);
void duckdb_data_chunk_set_size(Chunk*, Index);
Vector* duckdb_data_chunk_get_vector(Chunk*, Index);
void duckdb_destroy_data_chunk(Chunk**);

Type* duckdb_vector_get_column_type(Vector*);
void* duckdb_vector_get_data(Vector*);
std::uint64_t* duckdb_vector_get_validity(Vector*);
void duckdb_vector_ensure_validity_writable(Vector*);
bool duckdb_validity_row_is_valid(std::uint64_t*, Index);
void duckdb_validity_set_row_invalid(std::uint64_t*, Index);
// The text must be UTF-8, unless the vector holds blobs.
void duckdb_unsafe_vector_assign_string_element_len(Vector*, Index, const char*, Index length);
const char* duckdb_string_t_data(String*);
Vector* duckdb_list_vector_get_child(Vector*);
Index duckdb_list_vector_get_size(Vector*);
State duckdb_list_vector_set_size(Vector*, Index);
State duckdb_list_vector_reserve(Vector*, Index);
Vector* duckdb_struct_vector_get_child(Vector*, Index);
Vector* duckdb_array_vector_get_child(Vector*);

Type* duckdb_create_logical_type(TypeId);
Type* duckdb_create_decimal_type(std::uint8_t width, std::uint8_t scale);
Type* duckdb_create_list_type(Type*);
Type* duckdb_create_struct_type(Type**, const char** names, Index count);
TypeId duckdb_get_type_id(Type*);
std::uint8_t duckdb_decimal_scale(Type*);
TypeId duckdb_decimal_internal_type(Type*);
TypeId duckdb_enum_internal_type(Type*);
char* duckdb_enum_dictionary_value(Type*, Index);
Index duckdb_array_type_array_size(Type*);
Index duckdb_struct_type_child_count(Type*);
char* duckdb_struct_type_child_name(Type*, Index);
void duckdb_destroy_logical_type(Type**);

Value* duckdb_create_null_value();
Value* duckdb_create_bool(bool);
Value* duckdb_create_int32(std::int32_t);
Value* duckdb_create_int64(std::int64_t);
Value* duckdb_create_hugeint(HugeInt);
Value* duckdb_create_double(double);
Value* duckdb_create_date(Since1970<std::int32_t>);
Value* duckdb_create_timestamp(Since1970<std::int64_t>);
Value* duckdb_create_timestamp_tz(Since1970<std::int64_t>);
Value* duckdb_create_varchar_length(const char*, Index);
Value* duckdb_create_blob(const std::uint8_t*, Index);
Value* duckdb_create_list_value(Type* of_elements, Value**, Index count);
Value* duckdb_create_struct_value(Type*, Value**);
void duckdb_destroy_value(Value**);

Function* duckdb_create_table_function();
void duckdb_table_function_set_name(Function*, const char*);
void duckdb_table_function_set_extra_info(Function*, void*, void (*destroy)(void*));
void duckdb_table_function_set_bind(Function*, void (*)(BindInfo*));
void duckdb_table_function_set_init(Function*, void (*)(InitInfo*));
void duckdb_table_function_set_function(Function*, void (*)(CallInfo*, Chunk*));
State duckdb_register_table_function(Connection*, Function*);
void duckdb_destroy_table_function(Function**);
void* duckdb_bind_get_extra_info(BindInfo*);
void duckdb_bind_add_result_column(BindInfo*, const char* name, Type*);
void duckdb_bind_set_error(BindInfo*, const char*);
void* duckdb_function_get_extra_info(CallInfo*);
void duckdb_function_set_error(CallInfo*, const char*);

Cast* duckdb_create_cast_function();
void duckdb_cast_function_set_source_type(Cast*, Type*);
void duckdb_cast_function_set_target_type(Cast*, Type*);
void duckdb_cast_function_set_extra_info(Cast*, void*, void (*destroy)(void*));
void duckdb_cast_function_set_function(Cast*, bool (*)(CallInfo*, Index count, Vector* from, Vector* to));
State duckdb_register_cast_function(Connection*, Cast*);
void duckdb_destroy_cast_function(Cast**);
void* duckdb_cast_function_get_extra_info(CallInfo*);
#pragma GCC visibility pop
}

struct Destroy {
  void operator()(char* text) const { duckdb_free(text); }
  void operator()(Config* config) const { duckdb_destroy_config(&config); }
  void operator()(Instance* instance) const { duckdb_close(&instance); }
  void operator()(Connection* connection) const { duckdb_disconnect(&connection); }
  void operator()(Statements* statements) const { duckdb_destroy_extracted(&statements); }
  void operator()(Prepared* prepared) const { duckdb_destroy_prepare(&prepared); }
  void operator()(Type* type) const { duckdb_destroy_logical_type(&type); }
  void operator()(Value* value) const { duckdb_destroy_value(&value); }
  void operator()(Chunk* chunk) const { duckdb_destroy_data_chunk(&chunk); }
  void operator()(Function* function) const { duckdb_destroy_table_function(&function); }
  void operator()(Cast* cast) const { duckdb_destroy_cast_function(&cast); }
  void operator()(QueryResult* result) const {
    duckdb_destroy_result(result);
    delete result;
  }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Destroy>;

inline void set_null(Vector* vector, Index row) {
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
}

// Without a copy, so the text must outlive the vector's rows.
inline String refer_to(std::string_view text) {
  constexpr std::size_t kPrefix = 4;
  String string{static_cast<std::uint32_t>(text.size()), {}};
  const char* address = text.data();
  if (text.size() <= string.content.size()) {
    std::memcpy(string.content.data(), address, text.size());
  } else {
    std::memcpy(string.content.data(), address, kPrefix);
    std::memcpy(&string.content[kPrefix], static_cast<const void*>(&address), sizeof address);
  }
  return string;
}

inline HugeInt to_huge(__int128 value) {
  return {static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64)};
}

// DECIMAL(38, 0), in which a table holds integers that are too long for BIGINT.
inline Owned<Type> huge_integer_type() {
  constexpr std::uint8_t kDigits = 38;
  return Owned<Type>(duckdb_create_decimal_type(kDigits, 0));
}

}  // namespace sandboxd::duck
