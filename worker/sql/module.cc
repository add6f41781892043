// The functions of profiles/data/duckdb/native.d.ts.

#include "worker/sql/module.h"

#include <malloc.h>

#include <array>

#include <v8-exception.h>
#include <v8-typed-array.h>

#include "base/units.h"
#include "tables/encoding.h"
#include "worker/bindings/natives.h"
#include "worker/engine/strings.h"
#include "worker/sql/csv_rows.h"
#include "worker/sql/results.h"
#include "worker/sql/script_values.h"
#include "worker/sql/system_calls.h"

namespace sandboxd {
namespace {

struct ModuleState {
  Database database;
  // Of the last query, until they have been fetched.
  Database::Rows rows;
};

ModuleState& state() {
  static auto* only = new ModuleState;
  return *only;
}

// A getter that a script put on a prototype could otherwise close the database in the middle of a call.
template <Result<> (*function)(const NativeCall&)>
void without_scripts(const NativeCall& call) {
  v8::Isolate* isolate = call.GetIsolate();
  const Result<> done = [&] {
    using Scope = v8::Isolate::DisallowJavascriptExecutionScope;
    const Scope no_scripts(isolate, Scope::THROW_ON_FAILURE);
    return function(call);
  }();
  if (!done) isolate->ThrowException(v8::Exception::Error(to_js(isolate, done.error())));
}

v8::Local<v8::Value> to_array(v8::Isolate* isolate, std::span<const std::string> texts) {
  v8::LocalVector<v8::Value> values(isolate);
  for (const std::string& each : texts) values.push_back(to_js(isolate, each));
  return v8::Array::New(isolate, values.data(), values.size());
}

std::string_view content_of(v8::Local<v8::Value> bytes) {
  return bytes->IsArrayBufferView() ? std::string_view(bytes_of_view(bytes)) : "";
}

Result<> open_database(const NativeCall& /*call*/) {
  state().rows.reset();
  return state().database.open();
}

Result<> connect_anew(const NativeCall& /*call*/) {
  return state().database.connect();
}

Result<> run_sql(const NativeCall& call) {
  state().rows.reset();
  const std::string sql = text_of(call[0]);
  if (sql.contains('\0')) return failure("The SQL has a NUL character. Bind such text as a value.");
  std::vector<duck::Owned<duck::Value>> values;
  for (const auto given : elements_of(call[1])) {
    const auto pair = elements_of(given);
    if (pair.size() != 2) return failure("a value cannot be bound");
    auto value = to_parameter(pair[0], pair[1]);
    RETURN_IF_FAILED(value);
    values.push_back(std::move(*value));
  }
  std::optional<LentFile> file;
  if (call[2]->IsArrayBufferView()) file.emplace(content_of(call[2]));
  auto rows = state().database.run(sql, values);
  RETURN_IF_FAILED(rows);
  state().rows = std::move(*rows);
  return {};
}

Result<> fetch_chunk(const NativeCall& call) {
  if (!state().rows) return {};
  const auto chunk = fetch_rows(call.GetIsolate(), *state().rows);
  if (!chunk || (*chunk)->IsUndefined()) state().rows.reset();
  RETURN_IF_FAILED(chunk);
  call.GetReturnValue().Set(*chunk);
  return {};
}

Result<> store_script_columns(const NativeCall& call) {
  return store_columns(state().database, text_of(call[0]), call[1], call[2]);
}

Result<> decode_bytes(const NativeCall& call) {
  const TextSource source{"", content_of(call[0]), Consumer::Sql};
  EncodingChoice choice{.remedy = "name the encoding with { encoding }"};
  if (call[1]->IsString()) choice.name = text_of(call[1]);
  std::vector<std::string> notes;
  std::string storage;
  const auto decoded =
      decode_text(source, choice, [&](std::string_view note) { notes.emplace_back(note); }, storage);
  RETURN_IF_FAILED(decoded);
  const std::string_view inner = without_wrapping(*decoded);

  v8::Isolate* isolate = call.GetIsolate();
  v8::Local<v8::ArrayBuffer> buffer;
  std::size_t offset = 0;
  if (storage.empty() && !inner.empty()) {
    buffer = call[0].As<v8::ArrayBufferView>()->Buffer();
    offset = inner.begin() - static_cast<const char*>(buffer->Data());
  } else if (v8::ArrayBuffer::MaybeNew(isolate, inner.size()).ToLocal(&buffer)) {
    inner.copy(static_cast<char*>(buffer->Data()), inner.size());
  } else {
    return failure("Out of Memory Error: the text does not fit");
  }
  std::array<v8::Local<v8::Value>, 2> parts{v8::Uint8Array::New(buffer, offset, inner.size()),
                                            to_array(isolate, notes)};
  call.GetReturnValue().Set(v8::Array::New(isolate, parts.data(), parts.size()));
  return {};
}

Result<> store_csv_text(const NativeCall& call) {
  const TextSource source{"", content_of(call[1]), Consumer::Sql};
  TableChoices choices;
  char usual_delimiter = ',';
  for (const auto given : elements_of(call[2])) {
    const auto pair = elements_of(given);
    const std::string flag = pair.empty() ? "" : text_of(pair[0]);
    if (flag == "no-header") {
      choices.has_header = false;
    } else if (flag == "counts-rows") {
      choices.counts_rows = true;
    } else if (flag == "tsv") {
      usual_delimiter = '\t';
    } else {
      RETURN_IF_FAILED(choose(choices, source, flag, pair.size() < 2 ? "" : text_of(pair[1])));
    }
  }
  std::vector<std::string> notes;
  const Notify notify = [&](std::string_view note) { notes.emplace_back(note); };
  const auto reader = TableReader::open(source, usual_delimiter, choices, notify);
  RETURN_IF_FAILED(reader);
  RETURN_IF_FAILED(store_csv(state().database, text_of(call[0]), **reader, source.content));

  std::vector<std::string> untyped;
  for (const TableColumn& column : (*reader)->columns()) {
    if (column.format.type == ColumnType::Empty) untyped.push_back(column.name);
  }
  std::array parts{to_array(call.GetIsolate(), untyped), to_array(call.GetIsolate(), notes)};
  call.GetReturnValue().Set(v8::Array::New(call.GetIsolate(), parts.data(), parts.size()));
  return {};
}

constexpr auto kSqlNatives = std::to_array<Native>({
    {"open", without_scripts<open_database>},
    {"connect", without_scripts<connect_anew>},
    {"run", without_scripts<run_sql>},
    {"fetch", without_scripts<fetch_chunk>},
    {"storeColumns", without_scripts<store_script_columns>},
    {"decode", without_scripts<decode_bytes>},
    {"storeCsv", without_scripts<store_csv_text>},
});

Result<> prepare() {
  // Even a small query takes a few MB and frees them. Each next one would have to fault them in again.
  ::mallopt(M_TRIM_THRESHOLD, 8 * kMiB);
  return replace_system_calls_of_duckdb();
}

v8::Local<v8::Object> make_exports(v8::Isolate* isolate) {
  const v8::Local<v8::Object> exports = v8::Object::New(isolate);
  install_natives(isolate, exports, kSqlNatives);
  return exports;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const SqlModule kSqlModule{prepare, make_exports};

}  // namespace sandboxd
