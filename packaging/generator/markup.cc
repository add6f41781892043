#include "packaging/generator/markup.h"

#include "base/strings.h"

namespace sandboxd::generator {

std::string replaced(std::string_view original, std::string_view from, std::string_view to) {
  std::string result(original);
  for (auto at = result.find(from); at != std::string::npos; at = result.find(from, at + to.size()))
    result.replace(at, from.size(), to);
  return result;
}

std::string to_roff(std::string_view prose) {
  // Without this, a line that starts with a dot or an apostrophe would be a request.
  std::string roff = "\\&";
  bool is_bold = false;
  for (const char letter : prose) {
    switch (letter) {
      case '`': roff += std::exchange(is_bold, !is_bold) ? "\\fR" : "\\fB"; break;
      case '\\': roff += "\\e"; break;
      case '-': roff += "\\-"; break;
      case '\'': roff += "\\(aq"; break;
      case '\n': roff += "\n.br\n\\&"; break;
      default: roff += letter;
    }
  }
  return roff;
}

std::string to_comment(std::string_view prose) {
  constexpr std::size_t kWidth = 80;
  std::string lines;
  std::string line = "#";
  for (const std::string_view word : split(prose, " \n")) {
    if (line.size() + word.size() >= kWidth) lines += std::exchange(line, "#") + '\n';
    (line += ' ') += word;
  }
  return lines + line + '\n';
}

}  // namespace sandboxd::generator
