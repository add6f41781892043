#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {
namespace {

std::string show_layers(const JsonView& confinement) {
  std::vector<std::string> layers;
  for (const char* layer : {"seccomp", "rlimits", "cgroup", "namespaces"}) {
    const std::string version = confinement.string(layer);
    layers.push_back(!version.empty()             ? text("{} {}", layer, version)
                     : confinement.is_true(layer) ? layer
                                                  : text("NO {}", layer));
  }
  return join(layers, ", ");
}

class StatusCommand : public RequestCommand {
 public:
  StatusCommand() : RequestCommand("status") {}

 private:
  Usage own_usage() override { return {"status", "Show the daemon's state, pool and confinement"}; }

  std::string render(const JsonView& status) const override {
    const JsonView pool = status.object("pool");
    TextTable table({{""}, {""}});
    table.add({"state", text("{}, up {}, pid {}", status.is_true("draining") ? "draining" : "serving",
                             show_duration(status.number("uptimeMs")), status.raw("pid"))});
    table.add({"version", text("{}, V8 {}", status.string("version"), status.string("v8"))});
    table.add({"active", text("{} of {}, {} waiting on a timer or tool", status.raw("activeCount"),
                              pool.raw("maxActive"), status.raw("waitingCount"))});
    const double busy = status.number("activeCount").value_or(0) - status.number("waitingCount").value_or(0);
    table.add({"busy", text("{} of {}", busy, pool.raw("maxBusy"))});
    table.add({"queued", text("{} of {}", status.raw("queuedCount"), pool.raw("queueLimit"))});
    table.add({"warm", text("{} in all, {} wanted for the default profile", status.raw("warmCount"),
                            pool.raw("warm"))});
    table.add({"sessions", show_count(status.number("sessionCount"))});
    table.add({"memory", text("{} promised of {}", show_megabytes(pool.number("memoryPromisedMb")),
                              show_megabytes(pool.number("memoryBudgetMb")))});
    table.add({"confinement", show_layers(status.object("confinement"))});
    if (const std::string address = status.string("http"); !address.empty()) table.add({"http", address});
    for (const std::string_view element : status.elements("templates")) {
      const JsonView entry(element);
      table.add({"template", text("{}: {}{}{}", entry.string("profile"), entry.string("state"),
                                  entry.number("pid") ? text(", pid {}", entry.raw("pid")) : "",
                                  entry.has("trouble") ? ", " + entry.string("trouble") : "")});
    }
    return table.str();
  }
};

}  // namespace

std::unique_ptr<Command> make_status_command() {
  return std::make_unique<StatusCommand>();
}

}  // namespace sandboxd::cli
