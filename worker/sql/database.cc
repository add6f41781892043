#include "worker/sql/database.h"

#include <array>

#include "tables/dates.h"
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

// The calendar would follow the locale of whichever job opens the database.
constexpr std::string_view kSetup = R"(
  SET GLOBAL TimeZone = 'UTC';
  SET GLOBAL Calendar = 'gregorian';
  SET allowed_directories = ['{}'];
  SET enable_external_access = false;)";

constexpr const char* kSourceFunction = "rows_being_loaded";

std::unexpected<std::string> failure_of(const char* message) {
  // DuckDB leaves no message only where it could not allocate one.
  return std::unexpected<std::string>(message != nullptr ? message : "Out of Memory Error");
}

bool cast_to_time(CallInfo* call, Index count, Vector* from, Vector* to) {
  auto& zone = *static_cast<TimeZone*>(duckdb_cast_function_get_extra_info(call));
  const auto* instants = static_cast<const std::int64_t*>(duckdb_vector_get_data(from));
  auto* times = static_cast<std::int64_t*>(duckdb_vector_get_data(to));
  for (Index row = 0; row < count; ++row) {
    if (!duckdb_validity_row_is_valid(duckdb_vector_get_validity(from), row) ||
        std::abs(instants[row]) == INT64_MAX) {
      set_null(to, row);
      continue;
    }
    // The first two terms may be negative.
    times[row] = (instants[row] % kMicrosecondsInDay + zone.offset_at_instant(instants[row]) +
                  2 * kMicrosecondsInDay) %
                 kMicrosecondsInDay;
  }
  return true;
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
  RETURN_IF_FAILED(add_time_cast());
  return add_table_function();
}

Result<> Database::connect() {
  job_zone_ = "UTC";
  sql_zone_ = TimeZone(job_zone_);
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
  std::string zone = TimeZone::name_of_jobs();
  if (zone == job_zone_) return {};
  RETURN_IF_FAILED(execute(text("SET TimeZone = '{}'", zone)));
  sql_zone_ = TimeZone(zone);
  job_zone_ = std::move(zone);
  return {};
}

Result<> Database::read_time_zone() {
  const auto rows = run("SELECT system.main.current_setting('TimeZone')", {});
  RETURN_IF_FAILED(rows);
  const Owned<Chunk> chunk(duckdb_fetch_chunk(**rows));
  if (!chunk) return failure_of(nullptr);
  auto* name = static_cast<String*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk.get(), 0)));
  sql_zone_ = TimeZone({duckdb_string_t_data(name), name->length});
  return {};
}

// DuckDB casts a TIMESTAMP to a TIME, but not a TIMESTAMPTZ, which is what a script's Dates become.
Result<> Database::add_time_cast() {
  const Owned<Cast> cast(duckdb_create_cast_function());
  duckdb_cast_function_set_source_type(cast.get(),
                                       Owned<Type>(duckdb_create_logical_type(TypeId::TimestampTz)).get());
  duckdb_cast_function_set_target_type(cast.get(),
                                       Owned<Type>(duckdb_create_logical_type(TypeId::Time)).get());
  duckdb_cast_function_set_extra_info(cast.get(), &sql_zone_, nullptr);
  duckdb_cast_function_set_function(cast.get(), cast_to_time);
  if (duckdb_register_cast_function(connection_.get(), cast.get()) == State::Success) return {};
  return failure_of(nullptr);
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
    if (duckdb_result_statement_type(*last) == StatementType::Set) RETURN_IF_FAILED(read_time_zone());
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
