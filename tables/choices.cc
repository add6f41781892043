#include <algorithm>
#include <initializer_list>

#include "base/strings.h"
#include "tables/table.h"

namespace sandboxd {
namespace {

Result<char> parse_delimiter(std::string_view written) {
  if (written == "comma") return ',';
  if (written == "semicolon") return ';';
  if (written == "tab" || written == "\\t") return '\t';
  if (utf8_character_length(written) == 1 && written.size() == 1 && written.find_first_of("\"\r\n") != 0) {
    return written[0];
  }
  return failure("comma, semicolon, tab or one character");
}

Result<std::size_t> parse_line(std::string_view written) {
  const auto number = parse_integer(written);
  if (!number || *number < 1) return failure("a line number");
  return static_cast<std::size_t>(*number);
}

template <typename Enum>
Result<Enum> parse_word(std::string_view written, std::initializer_list<std::string_view> words,
                        Enum first = {}) {
  const auto* found = std::ranges::find(words, written);
  if (found == words.end()) return failure("one of {}", join(words, ", "));
  return static_cast<Enum>(std::to_underlying(first) + (found - words.begin()));
}

}  // namespace

Result<> choose(TableChoices& choices, const TextSource& source, std::string_view flag,
                std::string_view value) {
  const auto set = [&](auto& choice, const auto& parsed) -> Result<> {
    if (!parsed) return failure("{}: {} is not {}", source.option(flag), in_quotes(value), parsed.error());
    choice = *parsed;
    return {};
  };
  if (flag == "delimiter") return set(choices.delimiter, parse_delimiter(value));
  if (flag == "header-line") return set(choices.header_line, parse_line(value));
  if (flag == "last-line") return set(choices.last_line, parse_line(value));
  if (flag == "decimal") return set(choices.decimal, parse_word<DecimalMark>(value, {"point", "comma"}));
  if (flag == "date-order")
    return set(choices.date_order, parse_word<DateOrder>(value, {"dmy", "mdy", "ymd"}));
  if (flag == "short-rows")
    return set(choices.short_rows, parse_word(value, {"pad", "skip"}, ShortRows::Pad));
  if (flag != "text-column") return failure("{} is no option of a table", source.option(flag));
  choices.text_columns.emplace_back(value);
  return {};
}

}  // namespace sandboxd
