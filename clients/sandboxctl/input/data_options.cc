#include "clients/sandboxctl/input/data_options.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

constexpr std::int64_t kLargestDataFile = 256 * kMiB;

// In the order of DataFormat.
constexpr auto kFormatNames =
    std::to_array<std::string_view>({"json", "jsonl", "csv", "tsv", "text", "bytes"});

}  // namespace

void DataOptions::add_to(std::vector<Option>& options) {
  const auto add_group = [&](const char* group, std::initializer_list<Option> members) {
    for (const Option& member : members) options.emplace_back(member).group = group;
  };
  add_group("Data",
            {
                {"--data", &path_, "FILE", "The script's `data`; - for stdin"},
                {"--data-format", &format_, "FORMAT", "Its format, if its name does not say",
                 std::vector<std::string>(kFormatNames.begin(), kFormatNames.end())},
                {"--data-encoding", &encoding_, "NAME", "Its encoding, such as windows-1251 or shift_jis"},
            });
  add_group("Tables",
            {
                {"--delimiter", &delimiter_, "CHAR", "Between cells: comma, semicolon, tab or any character"},
                {"--header-line", &header_line_, "N", "The line with the columns' names"},
                {"--no-header", &no_header_, "", "No line has names: rows become arrays"},
                {"--last-line", &last_line_, "N", "Leave out what follows, such as totals"},
                {"--decimal", &decimal_, "MARK", "The decimal mark", {"point", "comma"}},
                {"--date-order",
                 &date_order_,
                 "ORDER",
                 "Read dates in this order, and write them as 2024-01-28",
                 {"dmy", "mdy", "ymd"}},
                {"--short-rows", &short_rows_, "ACTION", "For rows with too few cells", {"pad", "skip"}},
                {"--text-column", &text_columns_, "NAME",
                 "Keep this column as text; repeat it, or give '*' for all"},
            });
}

Result<TableChoices> DataOptions::table_choices() const {
  TableChoices table{.has_header = !no_header_, .text_columns = text_columns_};
  for (const auto& [flag, value] : {std::pair{"delimiter", delimiter_},
                                    {"header-line", header_line_},
                                    {"last-line", last_line_},
                                    {"decimal", decimal_},
                                    {"date-order", date_order_},
                                    {"short-rows", short_rows_}}) {
    if (value) RETURN_IF_FAILED(choose(table, {}, flag, *value));
  }
  return table;
}

Result<std::optional<std::string>> DataOptions::read(const Notify& notify) const {
  auto table = table_choices();
  RETURN_IF_FAILED(table);
  if (!path_) {
    if (format_ || encoding_ || *table != TableChoices())
      return failure("the data's options need --data FILE");
    return std::nullopt;
  }
  DataChoices choices{.encoding = encoding_, .table = std::move(*table)};
  if (format_) {
    choices.format =
        static_cast<DataFormat>(std::ranges::find(kFormatNames, *format_) - kFormatNames.begin());
  }
  auto file = read_input(*path_, kLargestDataFile);
  RETURN_IF_FAILED(file);
  auto json = data_as_json(std::move(*file), choices, notify);
  RETURN_IF_FAILED(json);
  if (std::ssize(*json) > kLargestDataJson) {
    return failure("{} is larger than {} as JSON", *path_, format_size(kLargestDataJson));
  }
  return std::move(*json);
}

}  // namespace sandboxd::cli
