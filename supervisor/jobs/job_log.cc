#include "supervisor/jobs/job_log.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "ipc/json/writer.h"

namespace sandboxd {

const SplitText& JobLog::Escaped::extend_to(std::string_view text) {
  if (text.size() <= done) return json;
  const std::string quoted = quote_json(text.substr(std::exchange(done, text.size())));
  return json.add(std::string_view(quoted).substr(1, quoted.size() - 2));
}

void JobLog::prepare(std::string_view kind, std::string_view message) {
  const std::size_t room = LogBudget(budget_).spend(kind.size() + message.size());
  // The last character may have come only in part.
  const auto whole_characters = [](std::string_view text, std::size_t most) {
    return text.empty() ? text : utf8_prefix(text, std::min(most, text.size() - 1));
  };
  kind_.extend_to(whole_characters(kind, room));
  if (room > kind.size()) message_.extend_to(whole_characters(message, room - kind.size()));
}

std::optional<SplitText> JobLog::add(EntryLevel level, std::string_view kind, std::string_view message) {
  constexpr auto kLevels =
      std::to_array<std::string_view>({"log", "info", "warn", "error", "debug", "status"});
  Escaped escaped_kind = std::exchange(kind_, {});
  Escaped escaped_message = std::exchange(message_, {});
  const std::size_t room = budget_.spend(kind.size() + message.size());
  if (budget_.exceeded() && room <= kind.size()) return std::nullopt;

  SplitText members(R"("level":")", kLevels[std::to_underlying(level)]);
  if (level == EntryLevel::Status) members.add(R"(","kind":")").add(escaped_kind.extend_to(kind));
  members.add(R"(","message":")")
      .add(escaped_message.extend_to(utf8_prefix(message, room - kind.size())))
      .add("\"");
  entries_.add(entries_.size() == 0 ? "{" : ",{").add(members).add("}");
  return members;
}

std::optional<SplitText> JobLog::warn(std::string_view message) {
  // The worker may have died in the middle of an entry.
  message_ = {};
  return add(EntryLevel::Warn, "", message);
}

}  // namespace sandboxd
