#include "clients/sandboxctl/mcp/report.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/options/limit_options.h"
#include "clients/sandboxctl/terminal/excerpt.h"

namespace sandboxd::cli {
namespace {

constexpr std::size_t kLongestNote = 1000;
constexpr std::size_t kMostFrames = 5;

// The value or error, the log, and our remarks on them: each is a block of its own, so that the first stays
// JSON.
struct Report {
  bool is_error = false;
  std::string body;
  std::string log;
  std::vector<std::string> notes;

  std::string str() const {
    JsonArray content;
    const auto add = [&](std::string_view block) {
      content.add(JsonObject().add("type", "text").add("text", block));
    };
    add(body);
    if (!log.empty()) add("Log:\n" + log);
    if (!notes.empty()) add(join(notes, "\n"));
    return JsonObject().add("content", content).add("isError", is_error).str();
  }
};

std::string shortened(std::string_view whole, std::size_t bytes) {
  const std::string_view kept = utf8_prefix(whole, bytes);
  if (kept.size() == whole.size()) return std::string(whole);
  return text("{}[... {} more bytes]", kept, whole.size() - kept.size());
}

// Keeps both ends: a log's last lines say where the script had got to.
std::string without_middle(std::string_view whole, std::size_t bytes) {
  const std::string_view head = utf8_prefix(whole, bytes / 2);
  std::string_view tail = whole.substr(whole.size() - (bytes - head.size()));
  while (!tail.empty() && utf8_character_length(tail) == 0) tail.remove_prefix(1);
  return text("{}\n[... {} bytes cut ...]\n{}", head, whole.size() - head.size() - tail.size(), tail);
}

// Puts its size in the place of each `$bytes` tag. No string can hold the opening, whose quotes are bare.
std::string summarise_bytes(std::string_view json, std::vector<std::string>& notes) {
  constexpr std::string_view kOpening = R"({"$bytes":")";
  std::string summary;
  bool has_bytes = false;
  for (std::size_t at = json.find(kOpening); at != std::string_view::npos; at = json.find(kOpening)) {
    summary += json.substr(0, at);
    json.remove_prefix(at + kOpening.size());
    const std::string_view encoded = json.substr(0, json.find_first_of("\"\\"));
    if (summary.ends_with(R"({"$literal":)") || !json.substr(encoded.size()).starts_with("\"}")) {
      summary += kOpening;
      continue;
    }
    summary += text(R"("<{} bytes>")", (encoded.find_last_not_of('=') + 1) * 3 / 4);
    json.remove_prefix(encoded.size() + 2);
    has_bytes = true;
  }
  if (has_bytes) {
    notes.emplace_back(
        "Note: bytes are shown by their size alone. To read them, return text, such as "
        "Buffer.from(bytes).toString(\"hex\").");
  }
  return summary += json;
}

std::string log_of(const JsonValue& outcome) {
  std::vector<std::string> lines;
  for (const JsonValue& entry : outcome["logs"].elements()) {
    const std::string level = entry["level"].string();
    lines.push_back((level == "log" ? "" : text("[{}] ", level)) + entry["message"].string());
  }
  return join(lines, "\n");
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
    return "Fault: the call's if it chose the profile. Only the user can change the workspace.";
  return "Fault: the call's. Change the code or the arguments before you call again.";
}

std::string explain(const JsonValue& error, std::string_view code, std::size_t cap) {
  const std::string name = error["name"].string();
  std::string told = text("{}: {}", error["code"].string(),
                          shortened((name.empty() ? "" : name + ": ") + error["message"].string(), cap / 2));
  told += place_of(error, code) + frames_of(error);
  if (const std::string hint = error["hint"].string(); !hint.empty()) {
    const std::string with_options = with_limit_options(hint);
    told += "\nHint: " + shortened(with_options, kLongestNote);
    if (with_options != hint) told += " Only the user can change a limit, in this server's options.";
  }
  return text("{}\n{}", told, blame_for(error));
}

Report report_outcome(const JsonValue& outcome, std::string_view code, std::size_t cap) {
  Report report{.is_error = !outcome["ok"].is_true(), .log = log_of(outcome)};
  std::size_t used = 0;
  if (report.is_error) {
    report.body = explain(outcome["error"], code, cap);
    used = std::min(report.body.size(), cap - cap / 4);
  } else {
    const std::string value =
        summarise_bytes(outcome.has("value") ? outcome.payload() : "null", report.notes);
    report.body = utf8_prefix(value, cap - std::min(report.log.size(), cap / 4));
    used = report.body.size();
    if (used < value.size()) {
      report.notes.push_back(text(
          "Note: the result was cut to the first {} of its {} bytes. Return less: filter, count or slice "
          "it in the code. The user can raise --max-output.",
          used, value.size()));
    }
  }
  if (report.log.size() > cap - used) {
    report.notes.push_back(
        text("Note: the middle of the log's {} bytes was cut. Log less.", report.log.size()));
    report.log = without_middle(report.log, cap - used);
  }
  if (outcome["logsTruncated"].is_true())
    report.notes.emplace_back("Note: the log passed the sandbox's limit, so its last entries are lost.");
  return report;
}

Report report_fault(const Fault& fault) {
  const std::string reason = shortened(with_limit_options(fault.message), kLongestNote);
  if (fault.status == ExitStatus::Usage) {
    return {true,
            text("INVALID_REQUEST: {}\nFault: the call's if it was too large, and otherwise in this server's "
                 "options, which the user sets.",
                 reason)};
  }
  return {true,
          text("UNAVAILABLE: {}\nFault: the sandbox's, not the code's. Calls work again once sandboxd is "
               "running; if it stays down, tell the user.",
               reason)};
}

}  // namespace

std::string report_answer(const Attempt<std::string>& answer, std::string_view code, Loss loss,
                          std::size_t cap) {
  Report report =
      answer ? report_outcome(JsonValue(*answer, "value"), code, cap) : report_fault(answer.error());
  if (loss != Loss::Nothing) report.notes.push_back(text("Note: {}.", describe_loss(loss)));
  return report.str();
}

std::string report_bad_arguments(std::string_view reason) {
  return Report{
      true, text("Invalid arguments: {}\nFault: the call's. Nothing ran.", shortened(reason, kLongestNote))}
      .str();
}

}  // namespace sandboxd::cli
