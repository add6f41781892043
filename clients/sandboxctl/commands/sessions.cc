#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

class SessionsCommand : public RequestCommand {
 public:
  SessionsCommand() : RequestCommand("sessions") {}

 private:
  Usage own_usage() override {
    return {"sessions",
            "List the open sessions, or close one",
            {{"--close", &closing_, "ID", "Close this session, and abort its jobs"}},
            "Only an administrator sees and closes other users' sessions."};
  }

  std::string method() const override { return closing_ ? "session.kill" : RequestCommand::method(); }

  Result<std::string> params() const override { return JsonObject().add_present("session", closing_).str(); }

  std::string render(const JsonValue& result) const override {
    if (closing_) return text("{} closed\n", printable(*closing_));
    using enum TextTable::Align;
    TextTable table({{"SESSION"},
                     {"STATE"},
                     {"USER"},
                     {"PROFILE"},
                     {"JOBS", Right},
                     {"MEMORY", Right},
                     {"AGE", Right},
                     {"IDLE", Right},
                     {"TENANT"}});
    for (const JsonValue& session : result["sessions"].elements()) {
      table.add({session["session"].string(), session["state"].string(), show_user(session),
                 session["profile"].string(), show_count(session["jobsRun"].number()),
                 show_megabytes(session["memoryMb"].number()), show_duration(session["ageMs"].number()),
                 show_duration(session["idleMs"].number()), session["tenant"].string()});
    }
    return table.str();
  }

  std::optional<std::string> closing_;
};

}  // namespace

std::unique_ptr<Command> make_sessions_command() {
  return std::make_unique<SessionsCommand>();
}

}  // namespace sandboxd::cli
