#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/reuse.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {
namespace {

std::string show_layers(const JsonValue& confinement) {
  std::vector<std::string> layers;
  for (const char* layer : {"seccomp", "rlimits", "cgroup", "namespaces"}) {
    const std::string version = confinement[layer].string();
    layers.push_back(!version.empty()               ? text("{} {}", layer, version)
                     : confinement[layer].is_true() ? layer
                                                    : text("NO {}", layer));
  }
  return join(layers, ", ");
}

bool is_broken(const JsonValue& status, const std::string& profile) {
  return std::ranges::any_of(status["brokenProfiles"].elements(),
                             [&](const JsonValue& entry) { return entry["profile"].string() == profile; });
}

class StatusCommand : public RequestCommand {
 public:
  StatusCommand() : RequestCommand("status") {}

 private:
  Usage own_usage() override {
    return {"status",
            "Show the daemon's state, pool and confinement",
            {},
            "It exits with 3 if a profile is broken."};
  }

  bool is_bad_news(const JsonValue& status) const override {
    return !status["brokenProfiles"].elements().empty();
  }

  std::string render(const JsonValue& status) const override {
    const JsonValue pool = status["pool"];
    TextTable table({{""}, {""}});
    table.add({"state", text("{}, up {}, pid {}", status["draining"].is_true() ? "draining" : "serving",
                             show_duration(status["uptimeMs"].number()), status["pid"].str())});
    table.add({"version", text("{}, V8 {}", status["version"].string(), status["v8"].string())});
    table.add({"active", text("{} of {}, {} waiting on a timer or tool", status["activeCount"].str(),
                              pool["maxActive"].str(), status["waitingCount"].str())});
    const double busy =
        status["activeCount"].number().value_or(0) - status["waitingCount"].number().value_or(0);
    table.add({"busy", text("{} of {}", busy, pool["maxBusy"].str())});
    table.add({"queued", text("{} of {}", status["queuedCount"].str(), pool["queueLimit"].str())});
    table.add({"warm", text("{} in all, {} wanted for the default profile", status["warmCount"].str(),
                            pool["warm"].str())});
    table.add({"sessions", show_count(status["sessionCount"].number())});
    if (const auto reuse = show_reuse(status["reuse"])) table.add({"reuse", *reuse});
    table.add({"memory", text("{} reserved of {}", show_megabytes(pool["memoryPromisedMb"].number()),
                              show_megabytes(pool["memoryBudgetMb"].number()))});
    table.add({"confinement", show_layers(status["confinement"])});
    if (const std::string address = status["http"].string(); !address.empty())
      table.add({"http", address + (status["url"].string().starts_with("https") ? ", with TLS" : "")});
    if (const auto networks = status["networks"].strings(); !networks.empty())
      table.add({"networks", join(networks, ", ")});
    if (const JsonValue broker = status["broker"]; broker.has("state")) {
      table.add({"broker", broker["state"].string() +
                               (broker["pid"].number() ? text(", pid {}", broker["pid"].str()) : "")});
    }
    for (const JsonValue& entry : status["templates"].elements()) {
      const bool is_outdated =
          entry["state"].string() == "ready" && is_broken(status, entry["profile"].string());
      table.add({"template", text("{}: {}{}{}", entry["profile"].string(),
                                  is_outdated ? "outdated" : entry["state"].string(),
                                  entry["pid"].number() ? text(", pid {}", entry["pid"].str()) : "",
                                  entry.has("trouble") ? ", " + entry["trouble"].string() : "")});
    }
    for (const JsonValue& entry : status["brokenProfiles"].elements()) {
      table.add({"BROKEN", text("{}: {}{}", entry["profile"].string(), entry["reason"].string(),
                                entry["serving"].is_true() ? "; its old template serves on" : "")});
    }
    return table.str();
  }
};

}  // namespace

std::unique_ptr<Command> make_status_command() {
  return std::make_unique<StatusCommand>();
}

}  // namespace sandboxd::cli
