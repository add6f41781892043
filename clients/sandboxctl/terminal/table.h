#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// What sandboxctl shows to people on stdout.
namespace sandboxd::cli {

// Aligned columns. Every cell is made printable, so it may hold a client's or a script's text.
class TextTable {
 public:
  enum class Align : std::uint8_t { Left, Right };

  struct Heading {
    std::string title;
    Align align = Align::Left;
  };

  // Where every title is empty, there is no row of titles.
  explicit TextTable(const std::vector<Heading>& headings);

  // An empty cell is shown as "-", so that `awk` finds every column.
  void add(std::vector<std::string> cells);

  // Each line ends in a newline.
  std::string str() const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::vector<std::string>> rows_;
};

// How many cells of a terminal printable `text` takes.
std::size_t display_width(std::string_view text);

// Rounded for reading: "0.42ms", "1.5s", "3h05m"; "12.3MB", "1.5GB". Empty for no value.
std::string show_duration(std::optional<double> milliseconds);
std::string show_megabytes(std::optional<double> megabytes);
std::string show_count(std::optional<double> count);

// Writes `text` to stdout as it stands.
Result<> print_text(std::string_view text);

}  // namespace sandboxd::cli
