#include "clients/sandboxctl/terminal/messages.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// In the order of Style.
constexpr auto kGraphicCodes = std::to_array<std::string_view>({"0", "2", "33", "1;31", "36"});

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (no_colour == nullptr || no_colour[0] == '\0') &&
         terminal != nullptr && std::string_view(terminal) != "dumb";
}

}  // namespace

std::string styled(Style style, std::string_view text) {
  static const bool colour = wants_colour();
  if (!colour || style == Style::Plain) return std::string(text);
  return sandboxd::text("\x1b[{}m{}\x1b[0m", kGraphicCodes[static_cast<std::size_t>(style)], text);
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (;;) {
    const std::size_t end = text.find_first_of("\n\t");
    std::string_view piece = text.substr(0, end);
    if (end == std::string_view::npos) return shown + printable(piece);
    if (text[end] == '\n' && piece.ends_with('\r')) piece.remove_suffix(1);
    (shown += printable(piece)) += text[end];
    text.remove_prefix(end + 1);
  }
}

void write_stderr(std::string_view text) {
  // There is nowhere to report that stderr has failed.
  std::ignore = write_all(STDERR_FILENO, text);
}

void print_note(std::string_view message) {
  write_stderr(styled(Style::Dim, "sandboxctl: " + printable(message)) + '\n');
}

void print_warning(std::string_view message) {
  write_stderr(text("sandboxctl: {} {}\n", styled(Style::Warning, "warning:"), printable(message)));
}

void print_fault(std::string_view message) {
  write_stderr(text("sandboxctl: {} {}\n", styled(Style::Error, "error:"), printable(message)));
}

}  // namespace sandboxd::cli
