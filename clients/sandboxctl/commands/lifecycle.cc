#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

class ReloadCommand : public RequestCommand {
 public:
  ReloadCommand() : RequestCommand("reload") {}

 private:
  Usage own_usage() override {
    return {"reload",
            "Have the daemon read its file again",
            {},
            "A bad file leaves the old configuration in force."};
  }

  std::string render(const JsonValue& result) const override {
    print_need_restart(result);
    return "reloaded\n";
  }
};

class RestartCommand : public RequestCommand {
 public:
  RestartCommand() : RequestCommand("restart") {}

 private:
  Usage own_usage() override {
    return {"restart",
            "Replace the templates and warm workers, losing no job",
            {},
            "The supervisor itself keeps running; systemctl restart sandboxd replaces that too."};
  }

  std::string render(const JsonValue&) const override { return "restarted: new templates are serving\n"; }
};

class DrainCommand : public RequestCommand {
 public:
  DrainCommand() : RequestCommand("drain") {}

 private:
  Usage own_usage() override {
    return {"drain",
            "Refuse new jobs, and wait until the accepted ones have ended",
            {{"--resume", &resume_, "", "Take jobs again"}},
            "The daemon keeps running, and stays drained if this command is interrupted."};
  }

  Result<std::string> params() const override { return JsonObject().add("resume", resume_).str(); }

  std::string render(const JsonValue&) const override {
    return resume_ ? "resumed: taking jobs\n" : "drained: no job is left; drain --resume takes jobs again\n";
  }

  bool resume_ = false;
};

}  // namespace

std::unique_ptr<Command> make_reload_command() {
  return std::make_unique<ReloadCommand>();
}

std::unique_ptr<Command> make_restart_command() {
  return std::make_unique<RestartCommand>();
}

std::unique_ptr<Command> make_drain_command() {
  return std::make_unique<DrainCommand>();
}

}  // namespace sandboxd::cli
