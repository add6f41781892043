#pragma once

#include <string>
#include <vector>

#include <v8-container.h>

#include "worker/sql/database.h"

// From a script's values to DuckDB's. profiles/data/duckdb/native.d.ts has the forms in which they come. No
// JavaScript may run meanwhile, and a value in another form is an error or NULL.
namespace sandboxd {

// Empty for what is no string.
std::string text_of(v8::Local<v8::Value> value);

// Empty for what is no array.
v8::LocalVector<v8::Value> elements_of(v8::Local<v8::Value> array);

// `shape` is that of a struct, and `columns` has an array of values for each of its members.
Result<> store_columns(Database& database, std::string_view quoted_name, v8::Local<v8::Value> shape,
                       v8::Local<v8::Value> columns);

Result<duck::Owned<duck::Value>> to_parameter(v8::Local<v8::Value> shape, v8::Local<v8::Value> value);

}  // namespace sandboxd
