#include "clients/sandboxctl/mcp/explanation.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/options/limit_options.h"
#include "clients/sandboxctl/terminal/excerpt.h"

namespace sandboxd::cli {
namespace {

constexpr std::size_t kLongestNote = 1000;
constexpr std::size_t kMostFrames = 5;

std::string shortened(std::string_view whole, std::size_t bytes) {
  const std::string_view kept = utf8_prefix(whole, bytes);
  if (kept.size() == whole.size()) return std::string(whole);
  return text("{}[... {} more bytes]", kept, whole.size() - kept.size());
}

std::string place_of(const JsonValue& error, std::string_view code) {
  const auto line = static_cast<std::size_t>(error["line"].integer().value_or(0));
  const auto column = static_cast<std::size_t>(error["column"].integer().value_or(0));
  if (line == 0) return "";
  std::string place = text("\nAt line {}{}", line, column == 0 ? "" : text(", column {}", column));
  if (const auto excerpt = excerpt_of(error, code)) place += text(": {}", trim(excerpt->text));
  return place;
}

// One frame says no more than the place does.
std::string frames_of(const JsonValue& error) {
  const std::string stack = error["stack"].string();
  auto frames = split(stack, "\n");
  std::erase_if(frames, [](std::string_view line) {
    return !line.starts_with("    at ") && !line.starts_with("  File \"");
  });
  frames.resize(std::min(frames.size(), kMostFrames));
  return frames.size() < 2 ? "" : '\n' + shortened(join(frames, "\n"), kLongestNote);
}

std::string_view blame_for(const JsonValue& error) {
  const bool is_system = !error["isSystemError"].is_false();
  if (error["retryable"].is_true())
    return "Fault: the sandbox's, not the code's. The same call may succeed later.";
  if (is_system) return "Fault: the sandbox's, not the code's. If it happens again, tell the user.";
  const std::string code = error["code"].string();
  if (code == "ABORTED") return "Fault: none in the code. Someone stopped the job.";
  if (code == "NOT_FOUND" || code == "FORBIDDEN")
    return "Fault: the call's if it chose the profile or the path. Only the user can change the workspace.";
  return "Fault: the call's. Change the code or the arguments before you call again.";
}

}  // namespace

Explanation explain_error(const JsonValue& error, std::string_view code, std::size_t cap) {
  const std::string name = error["name"].string();
  std::string told = text("{}: {}", error["code"].string(),
                          shortened((name.empty() ? "" : name + ": ") + error["message"].string(), cap / 2));
  told += place_of(error, code) + frames_of(error);
  if (const std::string hint = error["hint"].string(); !hint.empty()) {
    const std::string with_options = with_limit_options(hint, LimitOptions::Tools::Included);
    told += "\nHint: " + shortened(with_options, kLongestNote);
    if (with_options != hint) told += " Only the user can change a limit, in this server's options.";
  }
  return {error["code"].string(), text("{}\n{}", told, blame_for(error)), error["retryable"].is_true()};
}

Explanation explain_fault(const Fault& fault) {
  const std::string reason =
      shortened(with_limit_options(fault.message, LimitOptions::Tools::Included), kLongestNote);
  if (fault.status == ExitStatus::Usage) {
    return {"INVALID_REQUEST",
            text("INVALID_REQUEST: {}\nFault: the call's if it was too large, and otherwise in this server's "
                 "options, which the user sets.",
                 reason)};
  }
  return {"UNAVAILABLE",
          text("UNAVAILABLE: {}\nFault: the sandbox's, not the code's. Calls work again once sandboxd is "
               "running; if it stays down, tell the user.",
               reason)};
}

Explanation explain_bad_arguments(std::string_view reason) {
  return {"INVALID_ARGUMENTS",
          text("Invalid arguments: {}\nFault: the call's. Nothing ran.", shortened(reason, kLongestNote))};
}

}  // namespace sandboxd::cli
