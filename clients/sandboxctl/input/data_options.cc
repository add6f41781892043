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

Result<char> parse_delimiter(std::string_view written) {
  if (written == "comma") return ',';
  if (written == "semicolon") return ';';
  if (written == "tab" || written == "\\t") return '\t';
  if (utf8_character_length(written) == 1 && written.size() == 1 && written.find_first_of("\"\r\n") != 0) {
    return written[0];
  }
  return failure("--delimiter: {} is not comma, semicolon, tab or one character", in_quotes(written));
}

Result<> parse_line(std::string_view option, const std::optional<std::string>& written,
                    std::optional<std::size_t>& line) {
  if (!written) return {};
  const auto number = parse_integer(*written);
  if (!number || *number < 1) return failure("{}: {} is not a line number", option, in_quotes(*written));
  line = static_cast<std::size_t>(*number);
  return {};
}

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
                {"--short-rows", &short_rows_, "ACTION", "For rows with too few cells", {"pad", "skip"}},
                {"--text-column", &text_columns_, "NAME",
                 "Keep this column as text; repeat it, or give '*' for all"},
            });
}

Result<TableChoices> DataOptions::table_choices() const {
  TableChoices table{.has_header = !no_header_, .text_columns = text_columns_};
  if (delimiter_) {
    const auto delimiter = parse_delimiter(*delimiter_);
    RETURN_IF_FAILED(delimiter);
    table.delimiter = *delimiter;
  }
  if (header_line_ && no_header_) return failure("give --header-line or --no-header, not both");
  RETURN_IF_FAILED(parse_line("--header-line", header_line_, table.header_line));
  RETURN_IF_FAILED(parse_line("--last-line", last_line_, table.last_line));
  if (decimal_) table.decimal = decimal_ == "comma" ? DecimalMark::Comma : DecimalMark::Point;
  if (short_rows_) table.short_rows = short_rows_ == "pad" ? ShortRows::Pad : ShortRows::Skip;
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
