#include "clients/sandboxctl/terminal/outcome.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/options/limit_options.h"
#include "clients/sandboxctl/terminal/excerpt.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

// 0 where the error has none.
std::size_t position(const JsonValue& error, std::string_view key) {
  return static_cast<std::size_t>(std::max<std::int64_t>(error[key].integer().value_or(0), 0));
}

std::string render_place(const JsonValue& error, const Source& source) {
  const std::size_t line = position(error, "line");
  const std::size_t column = position(error, "column");
  if (line == 0) return "";
  const std::string margin(std::to_string(line).size(), ' ');
  std::string shown = text("{} {} {}:{}{}\n", margin, styled(Style::Dim, "-->"), printable(source.name), line,
                           column == 0 ? "" : text(":{}", column));
  const auto excerpt = excerpt_of(error, source.code);
  if (!excerpt) return shown;
  shown += text("{} {}\n", styled(Style::Dim, text(" {} |", line)), excerpt->text);
  if (column == 0) return shown;
  return shown + text(" {} {} {}{}\n", margin, styled(Style::Dim, "|"), std::string(excerpt->caret, ' '),
                      styled(Style::Error, "^"));
}

// A lone frame is the place that was just shown.
std::string render_python_frames(std::vector<std::string_view> lines) {
  std::erase_if(lines, [](std::string_view line) { return !line.starts_with("  File \""); });
  return lines.size() < 2 ? "" : styled(Style::Dim, printable_lines(join(lines, "\n"))) + '\n';
}

// A stack starts by repeating the message. Its frames are the lines at its end.
std::string render_frames(std::string_view stack) {
  const auto lines = split(stack, "\n");
  if (stack.starts_with("Traceback")) return render_python_frames(lines);
  auto frame = lines.end();
  while (frame != lines.begin() && frame[-1].starts_with("    at ")) --frame;
  std::string shown;
  for (; frame != lines.end(); ++frame) shown += styled(Style::Dim, printable(*frame)) + '\n';
  return shown;
}

void print_entry(const JsonValue& entry) {
  const std::string level = entry["level"].string();
  const std::string kind = entry["kind"].string();
  std::string label;
  if (level != "log" && level != "info") {
    const Style style = level == "error"            ? Style::Error
                        : level.starts_with("warn") ? Style::Warning
                                                    : Style::Dim;
    label = styled(style, text("[{}]", printable(kind.empty() ? level : level + ' ' + kind))) + ' ';
  }
  write_stderr(label + printable_lines(entry["message"].string()) + '\n');
}

}  // namespace

ExitStatus exit_status_of(const JsonValue& outcome) {
  if (outcome["ok"].is_true()) return ExitStatus::Success;
  return outcome["error"]["isSystemError"].is_false() ? ExitStatus::UserError : ExitStatus::SystemError;
}

std::string render_error(const JsonValue& error, const Source& source) {
  const std::string name = error["name"].string();
  std::string shown =
      text("{} {}{}\n", styled(Style::Error, printable(error["code"].string()) + ':'),
           name.empty() ? "" : printable(name) + ": ", printable_lines(error["message"].string()));
  shown += render_place(error, source);
  shown += render_frames(error["stack"].string());
  if (const std::string hint = error["hint"].string(); !hint.empty()) {
    shown += text("{} {}\n", styled(Style::Hint, "hint:"), printable_lines(with_limit_options(hint)));
  }
  return shown;
}

void LogPrinter::print_event(const JsonValue& entry) {
  print_entry(entry);
  ++printed_;
}

void LogPrinter::print_rest(const JsonValue& outcome) const {
  const auto entries = outcome["logs"].elements();
  for (std::size_t at = printed_; at < entries.size(); ++at) print_entry(entries[at]);
  if (outcome["logsTruncated"].is_true())
    print_warning("the log was cut at its limit, which --max-log raises");
}

}  // namespace sandboxd::cli
