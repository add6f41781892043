#include "tables/table.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/strings.h"
#include "tables/column.h"
#include "tables/layout.h"

namespace sandboxd {
namespace {

// Their types are the guess for the whole table.
constexpr std::size_t kGuessingRows = 1024;

std::string_view label_of(const Record& row) {
  return trim_cell(*std::ranges::find_if(row.cells, [](auto cell) { return !trim_cell(cell).empty(); }));
}

bool is_label_of_totals(std::string_view label) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"});
  if (label[0] < 'A') return false;
  if (label.ends_with(':')) label.remove_suffix(1);
  return std::ranges::any_of(kLabels, [&](std::string_view known) {
    return known.size() == label.size() && known[0] == (label[0] | ' ') && known == lower_case(label);
  });
}

// A writer that puts a space after each delimiter does so in the header too.
bool is_padded(const Record& header) {
  return header.cells.size() > 1 &&
         std::ranges::all_of(std::span(header.cells).subspan(1), [](const auto& cell) {
           return cell.empty() || trim(cell).size() < cell.size();
         });
}

// What the user is told of at the end. A line of 0 means that there was none.
struct RemarkableRows {
  std::size_t header_line = 0;
  std::size_t short_line = 0;
  std::size_t short_rows = 0;
  std::size_t totals_line = 0;
};

class Table final : public TableReader {
 public:
  Table(const TextSource& source, const TableChoices& choices, const Notify& notify, RecordReader rows)
      : source_(source), choices_(choices), notify_(notify), first_row_(rows), rows_(rows) {}

  Result<> guess() {
    RETURN_IF_FAILED(read_header());
    start_over({});
    for (std::size_t count = 0; count < kGuessingRows; ++count) {
      const auto found = read_row();
      RETURN_IF_FAILED(found);
      if (!*found) break;
    }
    start_over(lay_out([](std::string_view) {}));
    return {};
  }

  std::span<const TableColumn> columns() const override { return layout_.columns; }

  [[gnu::flatten]] Result<std::span<const Cell>> next() override {
    return read_row().transform([this](bool found) {
      return std::span<const Cell>(cells_).first(found ? layout_.columns.size() : 0);
    });
  }

  Result<bool> confirm() override {
    if (std::exchange(is_confirmed_, true)) return true;
    report_rows();
    Layout layout = lay_out(notify_);
    RETURN_IF_FAILED(layout.soundness);
    if (layout.columns == layout_.columns && layout.places == layout_.places) return true;
    start_over(std::move(layout));
    return false;
  }

 private:
  struct Layout {
    std::vector<TableColumn> columns;
    // Of each, among a record's cells.
    std::vector<std::size_t> places;
    Result<> soundness;
  };

  Result<> read_header() {
    RecordReader reader = first_row_;
    const auto found = reader.next(header_);
    RETURN_IF_FAILED(found);
    if (choices_.header_line && (!*found || header_.line != choices_.header_line)) {
      return failure("{}: there is no header on this line", source_.place(*choices_.header_line));
    }
    if (!*found) return failure("{} is empty, and so is not a table", source_.subject());
    if (choices_.has_header) first_row_ = reader;
    is_padded_ = is_padded(header_);
    return {};
  }

  void start_over(Layout layout) {
    layout_ = std::move(layout);
    rows_ = first_row_;
    remarkable_ = {};
    columns_.assign(header_.cells.size(), Column());
    // A cell of a column that the layout leaves out goes to the spare one at the end.
    cells_.assign(layout_.columns.size() + 1, Cell());
    cell_at_.assign(columns_.size(), &cells_.back());
    for (std::size_t at = 0; at < layout_.columns.size(); ++at) {
      columns_[layout_.places[at]] = Column(layout_.columns[at].format);
      cell_at_[layout_.places[at]] = &cells_[at];
    }
  }

  // Shows each column its cell. False at the end.
  Result<bool> read_row() {
    auto found = next_record(row_);
    if (!found || !*found) return found;
    remarkable_.totals_line = is_label_of_totals(label_of(row_)) ? row_.line : 0;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      Cell& cell = *cell_at_[at];
      cell.text = is_padded_ ? trim(row_.cells[at]) : row_.cells[at];
      columns_[at].read(cell, row_.line);
    }
    return true;
  }

  void report_rows() const {
    const auto [header_line, short_line, short_rows, totals_line] = remarkable_;
    if (header_line != 0) notify_(text("{}: skipped a repeat of the header", source_.place(header_line)));
    if (short_rows != 0) {
      notify_(text("{}: skipped this short row{}", source_.place(short_line),
                   short_rows == 1 ? "" : text(", and {} more", short_rows - 1)));
    }
    if (totals_line != 0) {
      notify_(text("{}: the last row looks like totals, and is kept; {} leaves it out",
                   source_.place(totals_line), source_.option("last-line", std::to_string(totals_line - 1))));
    }
  }

  // The next row of data, with a cell for every column. False at the end.
  Result<bool> next_record(Record& row) {
    for (;;) {
      auto found = rows_.next(row);
      if (!found || !*found) return found;
      if (row.cells.size() > columns_.size() && row.span() > columns_.size()) {
        return misfit(row, text("quote any cell that holds the delimiter, or give {} or {}",
                                source_.option("header-line"), source_.option("delimiter")));
      }
      if (row.cells.size() < columns_.size() && row.cells.size() < header_.span() &&
          choices_.short_rows != ShortRows::Pad) {
        if (choices_.short_rows == ShortRows::Refuse) {
          return misfit(row, text("give {} if its last cells are empty, or {} if it is not data",
                                  source_.option("short-rows", "pad"), source_.option("short-rows", "skip")));
        }
        if (remarkable_.short_rows++ == 0) remarkable_.short_line = row.line;
      } else if (choices_.has_header && row.cells == header_.cells && header_.span() > 1) {
        if (remarkable_.header_line == 0) remarkable_.header_line = row.line;
      } else {
        row.cells.resize(columns_.size());
        return true;
      }
    }
  }

  [[gnu::noinline]] std::unexpected<std::string> misfit(const Record& row, std::string_view remedy) const {
    return failure("{}: the row has {} cell{}, but line {} has {}; {}", source_.place(row.line),
                   row.cells.size(), row.cells.size() == 1 ? "" : "s", header_.line, header_.cells.size(),
                   remedy);
  }

  Layout lay_out(const Notify& notify) const {
    Layout layout = name_columns(notify);
    layout.soundness = choose_formats(layout, notify);
    return layout;
  }

  // Every column that holds anything gets a name of its own, so that no cell is lost. SQL tells no names
  // apart by case, and numbers them as DuckDB does.
  Layout name_columns(const Notify& notify) const {
    const bool is_for_sql = source_.consumer == Consumer::Sql;
    const auto key_of = [&](std::string_view name) {
      return is_for_sql ? lower_case(name) : std::string(name);
    };
    std::set<std::string> written;
    for (const std::string_view cell : header_.cells) written.insert(key_of(trim_cell(cell)));
    std::map<std::string, std::size_t> uses;
    Layout layout;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::string numbered = is_for_sql ? text("column{}", at) : text("column_{}", at + 1);
      std::string given(trim_cell(header_.cells[at]));
      if (!choices_.has_header) given = is_for_sql ? numbered : std::to_string(at + 1);
      if (is_for_sql) std::erase(given, '\0');
      if (given.empty() && columns_[at].is_blank()) continue;
      const std::string& base = given.empty() ? numbered : given;
      std::string name = base;
      if (std::size_t& count = uses[key_of(base)]; given.empty() || count++ > 0) {
        std::size_t suffix = std::max<std::size_t>(count, 2) - (is_for_sql ? 1 : 0);
        while (!written.insert(key_of(name)).second) name = text("{}_{}", base, suffix++);
        notify(text("{}: column {} {}, so it is named {}", source_.place(header_.line), at + 1,
                    given.empty() ? "has no name" : "repeats a name", in_quotes(name)));
      }
      layout.columns.push_back({std::move(name)});
      layout.places.push_back(at);
    }
    return layout;
  }

  Result<> choose_formats(Layout& layout, const Notify& notify) const {
    std::vector<std::string_view> names;
    names.reserve(layout.columns.size());
    for (const TableColumn& column : layout.columns) names.push_back(column.name);
    for (const std::string& name : choices_.text_columns) {
      if (name == "*" || std::ranges::contains(names, name)) continue;
      return failure("{} has no column {}; the nearest is {}", source_.subject(), in_quotes(name),
                     in_quotes(nearest_name(name, names)));
    }
    if (std::ranges::contains(choices_.text_columns, "*")) return {};

    std::vector<std::size_t> typed;
    TableHabits habits{source_, choices_, rows_.delimiter()};
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (std::ranges::contains(choices_.text_columns, names[at])) continue;
      typed.push_back(at);
      columns_[layout.places[at]].add_evidence(habits);
    }
    // Each column gets its likeliest format even so, since later rows often settle the doubt.
    Result<> soundness;
    for (const std::size_t at : typed) {
      const auto describe = [&](const Column::Example& example, std::string_view remark) {
        return text("{}: {} in column {} {}", source_.place(example.line), in_quotes(example.cell),
                    in_quotes(names[at]), remark);
      };
      const Column& column = columns_[layout.places[at]];
      const Column::Verdict verdict = column.judge(habits);
      layout.columns[at].format = verdict.format;
      if (!soundness) continue;
      if (verdict.is_ambiguous) {
        soundness = std::unexpected(describe(verdict.example, verdict.remark));
        continue;
      }
      if (!verdict.remark.empty()) notify(describe(verdict.example, verdict.remark));
      if (column.missing() && verdict.format.type != ColumnType::Text) {
        notify(describe(column.missing(),
                        text("is read as null; {} keeps the column as text", source_.option("text-column"))));
      }
    }
    return soundness;
  }

  const TextSource& source_;
  const TableChoices& choices_;
  const Notify& notify_;
  RecordReader first_row_;
  RecordReader rows_;
  // The first row, where there is no header.
  Record header_;
  bool is_padded_ = false;
  Layout layout_;
  bool is_confirmed_ = false;

  Record row_;
  RemarkableRows remarkable_;
  // These two have an entry for each of a record's cells.
  std::vector<Column> columns_;
  std::vector<Cell*> cell_at_;
  std::vector<Cell> cells_;
};

}  // namespace

Result<std::unique_ptr<TableReader>> TableReader::open(const TextSource& source, char usual_delimiter,
                                                       const TableChoices& choices, const Notify& notify) {
  if (choices.header_line && !choices.has_header)
    return failure("give {} or {}, not both", source.option("header-line"), source.option("no-header"));
  const auto rows = find_table(source, usual_delimiter, choices, notify);
  RETURN_IF_FAILED(rows);
  auto table = std::make_unique<Table>(source, choices, notify, *rows);
  RETURN_IF_FAILED(table->guess());
  return table;
}

}  // namespace sandboxd
