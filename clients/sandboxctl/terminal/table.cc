#include "clients/sandboxctl/terminal/table.h"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cwchar>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd::cli {

TextTable::TextTable(const std::vector<Heading>& headings) {
  std::vector<std::string> titles;
  for (const Heading& heading : headings) {
    aligns_.push_back(heading.align);
    titles.push_back(printable(heading.title));
  }
  if (!std::ranges::all_of(titles, &std::string::empty)) rows_.push_back(std::move(titles));
}

void TextTable::add(std::vector<std::string> cells) {
  cells.resize(aligns_.size());
  for (std::string& cell : cells) cell = cell.empty() ? "-" : printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::str() const {
  std::vector<std::size_t> widths(aligns_.size());
  for (const auto& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], display_width(row[at]));
  }
  std::string shown;
  for (const auto& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      const bool is_last = at + 1 == row.size();
      const std::size_t padding = widths[at] - display_width(row[at]);
      if (aligns_[at] == Align::Right) shown.append(padding, ' ');
      shown += row[at];
      if (aligns_[at] == Align::Left && !is_last) shown.append(padding, ' ');
      shown += is_last ? "\n" : "  ";
    }
  }
  return shown;
}

// The text is UTF-8 whatever the user's locale says. Without that locale, each character takes one cell.
std::size_t display_width(std::string_view text) {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = ::uselocale(utf8);
  std::size_t width = 0;
  while (!text.empty()) {
    const std::size_t length = std::max<std::size_t>(utf8_character_length(text), 1);
    wchar_t character = L' ';
    std::mbstate_t state{};
    std::mbrtowc(&character, text.begin(), length, &state);
    const int cells = ::wcwidth(character);
    width += cells < 0 ? 1 : static_cast<std::size_t>(cells);
    text.remove_prefix(length);
  }
  ::uselocale(previous);
  return width;
}

std::string show_duration(std::optional<double> milliseconds) {
  if (!milliseconds) return {};
  if (*milliseconds < 9.995) return text("{:.2f}ms", *milliseconds);
  if (*milliseconds < 999.5) return text("{:.0f}ms", *milliseconds);
  if (*milliseconds < 59'950) return text("{:.1f}s", *milliseconds / kSecondMs);
  const std::int64_t whole = std::llround(*milliseconds / kSecondMs) * kSecondMs;
  if (whole < kHourMs) return text("{}m{:02}s", whole / kMinuteMs, whole % kMinuteMs / kSecondMs);
  if (whole < kDayMs) return text("{}h{:02}m", whole / kHourMs, whole % kHourMs / kMinuteMs);
  return text("{}d{:02}h", whole / kDayMs, whole % kDayMs / kHourMs);
}

std::string show_megabytes(std::optional<double> megabytes) {
  if (!megabytes) return {};
  if (*megabytes >= 1023.5) return text("{:.1f}GB", *megabytes / 1024);
  return *megabytes < 99.95 ? text("{:.1f}MB", *megabytes) : text("{:.0f}MB", *megabytes);
}

std::string show_count(std::optional<double> count) {
  return count ? text("{:.0f}", *count) : std::string();
}

Result<> print_text(std::string_view text) {
  return write_all(STDOUT_FILENO, text);
}

}  // namespace sandboxd::cli
