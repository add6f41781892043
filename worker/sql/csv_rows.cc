#include "worker/sql/csv_rows.h"

#include <charconv>

namespace sandboxd {
namespace {

using namespace duck;

Owned<Type> sql_type_of(ColumnType type) {
  const auto plain = [](TypeId id) { return Owned<Type>(duckdb_create_logical_type(id)); };
  switch (type) {
    case ColumnType::Boolean: return plain(TypeId::Boolean);
    case ColumnType::Integer:
    case ColumnType::LongInteger: return plain(TypeId::BigInt);
    case ColumnType::HugeInteger: return huge_integer_type();
    case ColumnType::Number: return plain(TypeId::Double);
    case ColumnType::Date: return plain(TypeId::Date);
    case ColumnType::Timestamp: return plain(TypeId::Timestamp);
    case ColumnType::Instant: return plain(TypeId::TimestampTz);
    default: return plain(TypeId::Varchar);
  }
}

class CsvRows : public RowSource {
 public:
  CsvRows(TableReader& reader, std::string_view content) : reader_(reader), content_(content) {}

  bool was_guess_right() const { return was_guess_right_; }

  std::vector<Field> fields() const override {
    std::vector<Field> all;
    for (const TableColumn& column : reader_.columns())
      all.push_back({column.name, sql_type_of(column.format.type)});
    return all;
  }

  Result<Index> fill(Chunk* chunk, Index most) override {
    if (has_ended_) return 0;
    targets_.clear();
    for (const TableColumn& column : reader_.columns()) {
      Vector* vector = duckdb_data_chunk_get_vector(chunk, targets_.size());
      targets_.push_back({column.format.type, vector, duckdb_vector_get_data(vector)});
    }
    for (Index row = 0; row < most; ++row) {
      const auto cells = reader_.next();
      RETURN_IF_FAILED(cells);
      if (cells->empty()) return finish(row);
      for (std::size_t at = 0; at < targets_.size(); ++at) write(targets_[at], row, (*cells)[at]);
    }
    return most;
  }

 private:
  struct Target {
    ColumnType type;
    Vector* vector;
    void* data;
  };

  // Within the statement, so that an ambiguous table replaces nothing.
  Result<Index> finish(Index rows) {
    has_ended_ = true;
    const auto is_right = reader_.confirm();
    RETURN_IF_FAILED(is_right);
    was_guess_right_ = *is_right;
    return rows;
  }

  void write(const Target& target, Index row, const Cell& cell) {
    const auto put = [&]<typename Number>(Number value) { static_cast<Number*>(target.data)[row] = value; };
    if (cell.is_null) return set_null(target.vector, row);
    switch (target.type) {
      case ColumnType::Empty: return set_null(target.vector, row);
      case ColumnType::Text:
        // A cell that had doubled quotation marks lies elsewhere, and not for long.
        if (cell.text.begin() >= content_.begin() && cell.text.end() <= content_.end())
          return put(refer_to(cell.text));
        return duckdb_unsafe_vector_assign_string_element_len(target.vector, row, cell.text.data(),
                                                              cell.text.size());
      case ColumnType::Boolean: return put(cell.integer != 0);
      case ColumnType::HugeInteger: return put(to_huge(huge_integer(cell)));
      case ColumnType::Number: return put(cell.number);
      case ColumnType::Date: return put(static_cast<std::int32_t>(cell.integer));
      case ColumnType::Instant:
        return put(cell.integer - (cell.is_local ? zone_.offset_at_local_time(cell.integer) : 0));
      default: return put(cell.integer);
    }
  }

  static __int128 huge_integer(const Cell& cell) {
    __int128 value = cell.integer;
    if (value == 0) std::from_chars(cell.text.begin(), cell.text.end(), value);
    return value;
  }

  TableReader& reader_;
  std::string_view content_;
  std::vector<Target> targets_;
  TimeZone zone_{TimeZone::name_of_jobs()};
  bool has_ended_ = false;
  bool was_guess_right_ = false;
};

}  // namespace

Result<> store_csv(Database& database, std::string_view quoted_name, TableReader& reader,
                   std::string_view content) {
  CsvRows guessed(reader, content);
  RETURN_IF_FAILED(database.store(quoted_name, guessed));
  if (guessed.was_guess_right()) return {};
  // First, so that the two are never in memory together.
  RETURN_IF_FAILED(database.run(text("DROP TABLE {}", quoted_name), {}));
  CsvRows known(reader, content);
  return database.store(quoted_name, known);
}

}  // namespace sandboxd
