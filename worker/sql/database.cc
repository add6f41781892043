#include "worker/sql/database.h"

#include <unicode/ucal.h>

#include <array>

#include "worker/sql/system_calls.h"

namespace sandboxd {
namespace {

using namespace duck;

constexpr auto kSettings = std::to_array<std::pair<const char*, const char*>>({
    {"threads", "1"},
    // The job's own limit applies instead.
    {"memory_limit", "1TB"},
    {"temp_directory", ""},
    {"autoinstall_known_extensions", "false"},
    {"autoload_known_extensions", "false"},
    // It would keep a copy of each Parquet file.
    {"enable_external_file_cache", "false"},
});

// The calendar would follow the locale of whichever job opens the database. The macro keeps `current_time` a
// TIME.
constexpr std::string_view kSetup = R"(
  SET GLOBAL TimeZone = 'UTC';
  SET GLOBAL Calendar = 'gregorian';
  SET allowed_directories = ['{}'];
  SET enable_external_access = false;
  CREATE MACRO get_current_time() AS current_localtime();)";

constexpr const char* kSourceFunction = "rows_being_loaded";

std::unexpected<std::string> failure_of(const char* message) {
  // DuckDB leaves no message only where it could not allocate one.
  return std::unexpected<std::string>(message != nullptr ? message : "Out of Memory Error");
}

}  // namespace

Result<> Database::open() {
  connection_.reset();
  instance_.reset();
  Owned<Config> config;
  if (duckdb_create_config(std::out_ptr(config)) != State::Success) return failure_of(nullptr);
  for (const auto& [name, value] : kSettings) {
    if (duckdb_set_config(config.get(), name, value) != State::Success)
      return failure("this DuckDB has no setting {}", name);
  }
  Owned<char> error;
  const State opened = duckdb_open_ext(nullptr, std::out_ptr(instance_), config.get(), std::out_ptr(error));
  if (opened != State::Success) return failure_of(error.get());
  RETURN_IF_FAILED(connect());
  RETURN_IF_FAILED(execute(text(kSetup, kLentFolder)));
  return add_table_function();
}

Result<> Database::connect() {
  time_zone_ = u"UTC";
  if (duckdb_connect(instance_.get(), std::out_ptr(connection_)) != State::Success)
    return failure_of(nullptr);
  return {};
}

Result<> Database::execute(const std::string& sql) {
  if (!connection_) return failure("the database is closed; call reset()");
  const Rows rows(new QueryResult{});
  if (duckdb_query(connection_.get(), sql.c_str(), rows.get()) == State::Success) return {};
  return failure_of(duckdb_result_error(rows.get()));
}

Result<> Database::follow_time_zone() {
  std::array<char16_t, 128> name{};
  UErrorCode status = U_ZERO_ERROR;
  ucal_getDefaultTimeZone(name.data(), name.size() - 1, &status);
  if (time_zone_ == name.data()) return {};
  const std::u16string zone = name.data();
  RETURN_IF_FAILED(execute(text("SET TimeZone = '{}'", std::string(zone.begin(), zone.end()))));
  time_zone_ = zone;
  return {};
}

Result<Database::Rows> Database::run(const std::string& sql, std::span<const Owned<Value>> values) {
  if (!connection_) return failure("the database is closed; call reset()");
  RETURN_IF_FAILED(follow_time_zone());
  Owned<Statements> statements;
  const Index count = duckdb_extract_statements(connection_.get(), sql.c_str(), std::out_ptr(statements));
  if (const char* error = duckdb_extract_statements_error(statements.get())) return failure_of(error);

  Rows last;
  std::size_t taken = 0;
  for (Index at = 0; at < count; ++at) {
    Owned<Prepared> prepared;
    const State state =
        duckdb_prepare_extracted_statement(connection_.get(), statements.get(), at, std::out_ptr(prepared));
    if (state != State::Success) return failure_of(duckdb_prepare_error(prepared.get()));
    const Index wanted = duckdb_nparams(prepared.get());
    if (taken + wanted > values.size() || (at + 1 == count && taken + wanted < values.size())) {
      return failure("The SQL has {} parameter{}, but got {} value{}. Write: query(sql, tables, [values]).",
                     taken + wanted, taken + wanted == 1 ? "" : "s", values.size(),
                     values.size() == 1 ? "" : "s");
    }
    for (Index parameter = 1; parameter <= wanted; ++parameter) {
      if (duckdb_bind_value(prepared.get(), parameter, values[taken++].get()) != State::Success)
        return failure_of(duckdb_prepare_error(prepared.get()));
    }
    last.reset(new QueryResult{});
    if (duckdb_execute_prepared(prepared.get(), last.get()) != State::Success)
      return failure_of(duckdb_result_error(last.get()));
  }
  return last;
}

Result<> Database::store(std::string_view quoted_name, RowSource& source) {
  source_ = &source;
  source_state_ = {};
  const Result<> stored =
      execute(text("CREATE OR REPLACE TABLE {} AS FROM system.main.{}()", quoted_name, kSourceFunction));
  source_ = nullptr;
  return source_state_ ? stored : source_state_;
}

Result<> Database::add_table_function() {
  const Owned<Function> function(duckdb_create_table_function());
  duckdb_table_function_set_name(function.get(), kSourceFunction);
  duckdb_table_function_set_extra_info(function.get(), this, nullptr);
  duckdb_table_function_set_bind(function.get(), describe_source);
  duckdb_table_function_set_init(function.get(), [](InitInfo*) {});
  duckdb_table_function_set_function(function.get(), read_source);
  if (duckdb_register_table_function(connection_.get(), function.get()) == State::Success) return {};
  return failure_of(nullptr);
}

void Database::describe_source(BindInfo* bind) {
  const RowSource* source = static_cast<Database*>(duckdb_bind_get_extra_info(bind))->source_;
  if (source == nullptr) return duckdb_bind_set_error(bind, "no table is being loaded");
  for (const auto& [name, type] : source->fields())
    duckdb_bind_add_result_column(bind, name.c_str(), type.get());
}

void Database::read_source(CallInfo* call, Chunk* chunk) {
  auto& database = *static_cast<Database*>(duckdb_function_get_extra_info(call));
  const auto count = database.source_->fill(chunk, duckdb_vector_size());
  duckdb_data_chunk_set_size(chunk, count.value_or(0));
  if (count) return;
  database.source_state_ = std::unexpected(count.error());
  duckdb_function_set_error(call, "the table cannot be read");
}

}  // namespace sandboxd
