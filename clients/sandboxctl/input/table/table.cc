#include "clients/sandboxctl/input/table/table.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/strings.h"
#include "clients/sandboxctl/input/table/column.h"
#include "clients/sandboxctl/input/table/layout.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

bool is_tag(std::string_view key) {
  return key == "$bytes" || key == "$bigint" || key == "$literal";
}

bool looks_like_totals(const Record& row) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"});
  const auto first =
      std::ranges::find_if(row.cells, [](const auto& cell) { return !trim_cell(cell).empty(); });
  std::string_view label = trim_cell(*first);
  if (label.ends_with(':')) label.remove_suffix(1);
  return std::ranges::contains(kLabels, lower_case(label));
}

// A writer that puts a space after each delimiter does so in the header too.
bool is_padded(const Record& header) {
  return header.cells.size() > 1 &&
         std::ranges::all_of(std::span(header.cells).subspan(1), [](const auto& cell) {
           return cell.empty() || trim(cell).size() < cell.size();
         });
}

// Reads the rows twice: first for each column's type, then to write them.
class Table {
 public:
  Table(const InputFile& file, const TableChoices& choices, const Notify& notify, RecordReader reader)
      : file_(file), choices_(choices), notify_(notify), rows_(reader) {}

  Result<std::string> read() {
    RETURN_IF_FAILED(read_header());
    std::size_t totals_line = 0;
    RETURN_IF_FAILED(for_each_row(notify_, [&](const Record& row) -> Result<> {
      totals_line = looks_like_totals(row) ? row.line : 0;
      for (std::size_t at = 0; at < columns_.size(); ++at) columns_[at].observe(row.cells[at], row.line);
      return {};
    }));
    if (totals_line != 0) {
      notify_(text("{}:{}: the last row looks like totals, and is kept; --last-line {} leaves it out",
                   file_.name, totals_line, totals_line - 1));
    }
    name_columns();
    RETURN_IF_FAILED(settle_columns());
    return write_rows();
  }

 private:
  // A column that the rows will have.
  struct Field {
    std::size_t column;
    std::string name;
  };

  Result<> read_header() {
    RecordReader reader = rows_;
    const auto found = reader.next(header_);
    RETURN_IF_FAILED(found);
    if (choices_.header_line && (!*found || header_.line != choices_.header_line)) {
      return failure("{}:{}: there is no header on this line", file_.name, *choices_.header_line);
    }
    if (!*found) return failure("{} is empty, and so is not a table", file_.name);
    if (choices_.has_header) rows_ = reader;
    columns_.resize(header_.cells.size());
    return {};
  }

  // Gives `visit` each row of data, with a cell for every column.
  Result<> for_each_row(const Notify& notify, const std::function<Result<>(const Record&)>& visit) const {
    const std::size_t needed = header_.span();
    bool met_header = false;
    RecordReader reader = rows_;
    for (Record row;;) {
      const auto found = reader.next(row);
      RETURN_IF_FAILED(found);
      if (!*found) return {};
      if (row.span() > columns_.size()) {
        return misfit(row, "quote any cell that holds the delimiter, or give --header-line or --delimiter");
      }
      if (row.cells.size() < needed && choices_.short_rows != ShortRows::Pad) {
        if (choices_.short_rows == ShortRows::Skip) continue;
        return misfit(row, "give --short-rows pad if its last cells are empty, or skip if it is not data");
      }
      if (choices_.has_header && needed > 1 && row.cells == header_.cells) {
        if (!std::exchange(met_header, true))
          notify(text("{}:{}: skipped a repeat of the header", file_.name, row.line));
        continue;
      }
      row.cells.resize(columns_.size());
      RETURN_IF_FAILED(visit(row));
    }
  }

  std::unexpected<std::string> misfit(const Record& row, std::string_view remedy) const {
    return failure("{}:{}: the row has {} cell{}, but line {} has {}; {}", file_.name, row.line,
                   row.cells.size(), row.cells.size() == 1 ? "" : "s", header_.line, header_.cells.size(),
                   remedy);
  }

  // Every column that holds anything gets a name of its own, so that no cell is lost.
  void name_columns() {
    std::set<std::string> written;
    for (const std::string& cell : header_.cells) written.emplace(trim_cell(cell));
    std::map<std::string, std::size_t> uses;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::string given =
          choices_.has_header ? std::string(trim_cell(header_.cells[at])) : std::to_string(at + 1);
      if (given.empty() && columns_[at].is_blank()) continue;
      const std::string base = given.empty() ? text("column_{}", at + 1) : given;
      std::string name = base;
      if (given.empty() || uses[base]++ > 0) {
        std::size_t& count = uses[base];
        for (std::size_t suffix = std::max<std::size_t>(count, 2); !written.insert(name).second; ++suffix) {
          name = text("{}_{}", base, suffix);
        }
        notify_(text("{}:{}: column {} {}, so it is named {}", file_.name, header_.line, at + 1,
                     given.empty() ? "has no name" : "repeats a name", in_quotes(name)));
      }
      fields_.push_back({at, std::move(name)});
    }
  }

  Result<> settle_columns() {
    std::vector<std::string_view> names;
    names.reserve(fields_.size());
    for (const Field& field : fields_) names.push_back(field.name);
    for (const std::string& name : choices_.text_columns) {
      if (name == "*" || std::ranges::contains(names, name)) continue;
      return failure("{} has no column {}; the nearest is {}", file_.name, in_quotes(name),
                     in_quotes(nearest_name(name, names)));
    }
    if (std::ranges::contains(choices_.text_columns, "*")) return {};

    std::vector<Field> typed = fields_;
    std::erase_if(
        typed, [&](const Field& field) { return std::ranges::contains(choices_.text_columns, field.name); });
    NumberHabits habits{rows_.delimiter(), choices_.decimal};
    for (const Field& field : typed) columns_[field.column].add_evidence(habits);
    for (const Field& field : typed) {
      RETURN_IF_FAILED(columns_[field.column].settle(file_.name, field.name, habits, notify_));
    }
    return {};
  }

  Result<std::string> write_rows() const {
    const bool named = choices_.has_header;
    const bool like_tag = fields_.size() == 1 && is_tag(fields_[0].name);
    const std::string_view opening = like_tag ? R"({"$literal":{)" : named ? "{" : "[";
    const std::string_view closing = like_tag ? "}}" : named ? "}" : "]";
    const bool padded = is_padded(header_);

    std::string json = "[";
    const auto write_row = [&](const Record& row) -> Result<> {
      if (json.size() > 1) json += ',';
      json += opening;
      for (const Field& field : fields_) {
        if (&field != fields_.data()) json += ',';
        if (named) {
          append_json_string(json, field.name);
          json += ':';
        }
        const std::string_view cell = row.cells[field.column];
        columns_[field.column].append_json(json, padded ? trim(cell) : cell);
      }
      json += closing;
      if (std::ssize(json) <= kLargestDataJson) return {};
      return failure("{} is larger than {} as JSON", file_.name, format_size(kLargestDataJson));
    };
    RETURN_IF_FAILED(for_each_row([](std::string_view) {}, write_row));
    json += ']';
    return json;
  }

  const InputFile& file_;
  const TableChoices& choices_;
  const Notify& notify_;
  // At the first row of data.
  RecordReader rows_;
  // The first row, where there is no header.
  Record header_;
  std::vector<Column> columns_;
  std::vector<Field> fields_;
};

}  // namespace

Result<std::string> read_table(const InputFile& file, char usual_delimiter, const TableChoices& choices,
                               const Notify& notify) {
  const auto reader = find_table(file, usual_delimiter, choices, notify);
  RETURN_IF_FAILED(reader);
  return Table(file, choices, notify, *reader).read();
}

}  // namespace sandboxd::cli
