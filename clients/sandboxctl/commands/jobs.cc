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

  std::string render(const JsonView& result) const override {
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
    for (const std::string_view element : result.elements("jobs")) {
      const JsonView job(element);
      table.add({job.string("jobId"), job.string("state"), show_user(job), job.string("profile"),
                 show_count(job.number("pid")), show_duration(job.number("ageMs")),
                 show_duration(job.number("cpuMs")), show_megabytes(job.number("memoryLimitMb")),
                 job.string("tenant")});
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

  std::string render(const JsonView& result) const override {
    return text("{} {}\n", printable(*job_), result.is_true("killed") ? "killed" : "was already ending");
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
