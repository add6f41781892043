#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

class PsCommand : public RequestCommand {
 public:
  PsCommand() : RequestCommand("jobs") {}

 private:
  Usage own_usage() override {
    return {"ps",
            "List the jobs that are queued or running",
            {},
            "Only an administrator sees other users' jobs."};
  }

  std::string render(const JsonValue& result) const override {
    using enum TextTable::Align;
    TextTable table({{"JOB"},
                     {"STATE"},
                     {"USER"},
                     {"PROFILE"},
                     {"PID", Right},
                     {"AGE", Right},
                     {"CPU", Right},
                     {"LIMIT", Right},
                     {"TENANT"}});
    for (const JsonValue& job : result["jobs"].elements()) {
      table.add({job["jobId"].string(), job["state"].string(), show_user(job), job["profile"].string(),
                 show_count(job["pid"].number()), show_duration(job["ageMs"].number()),
                 show_duration(job["cpuMs"].number()), show_megabytes(job["memoryLimitMb"].number()),
                 job["tenant"].string()});
    }
    return table.str();
  }
};

class KillCommand : public RequestCommand {
 public:
  KillCommand() : RequestCommand("kill") {}

 private:
  Usage own_usage() override {
    return {"kill",
            "End a job, whose outcome is then ABORTED",
            {{"job", &job_, "JOB", "Its id, as ps shows it"}}};
  }

  Result<std::string> params() const override {
    if (!job_) return failure("give the id of a job, as sandboxctl ps shows it");
    return JsonObject().add("jobId", *job_).str();
  }

  std::string render(const JsonValue& result) const override {
    return text("{} {}\n", printable(*job_), result["killed"].is_true() ? "killed" : "was already ending");
  }

  std::optional<std::string> job_;
};

}  // namespace

std::unique_ptr<Command> make_ps_command() {
  return std::make_unique<PsCommand>();
}

std::unique_ptr<Command> make_kill_command() {
  return std::make_unique<KillCommand>();
}

}  // namespace sandboxd::cli
