#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/config/configuration.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "ipc/json/writer.h"
#include "policy/config/load.h"

namespace sandboxd::cli {
namespace {

Attempt<Network> network_in(const Configuration& configuration, const std::string& name) {
  std::vector<Setting> settings;
  for (const auto& [key, value] : configuration.values) {
    // Its users do not matter here, and may be clients that other tables define.
    const bool is_users = key == text("networks.{}.users", name);
    if (key.starts_with(text("networks.{}.", name)))
      settings.push_back({key, is_users ? "" : value, false, "the configuration"});
  }
  const auto config = make_config(settings, measure_host());
  RETURN_IF_FAILED(config);
  if (const auto found = config->networks.find(name); found != config->networks.end()) return found->second;
  return std::unexpected(Fault(text("there is no network \"{}\"", name), ExitStatus::UserError));
}

std::string explain_permission(const std::string& name, const Network& network, const Origin& origin,
                               const Permission& permission) {
  std::string shown = text("allowed by the rule \"{}\" of networks.{}.allow\n", permission.rule->str(), name);
  for (const std::string& secret : permission.secrets)
    shown += text("the secret \"{}\" is sent as {}\n", secret, network.secrets.at(secret).header);
  if (network.proxy) return shown + text("it goes through the proxy {}\n", network.proxy->str());
  if (!origin.fixed_addresses().empty()) return shown;
  return shown + text("{} was not looked up: its address must be {}in networks.{}.allow_private\n",
                      origin.host, permission.needs_listed_address ? "" : "public, or ", name);
}

class NetworkCommand : public Command {
 public:
  Usage usage() override {
    return {"network",
            "Say which rule of a network decides on a URL, without sending anything",
            {{"action", &action_, "ACTION", "What to do", {"check"}},
             {"name", &name_, "NAME", "The network"},
             {"target", &url_, "URL", "As fetch would send it"},
             {"-X,--method", &method_, "METHOD", "Default GET"},
             {"--config", &file_, "FILE", "This file, in place of the daemon's; no daemon is needed"},
             json_option(json_)},
            "The exit status is 0 if the request is allowed, and 1 if it is refused."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    if (!name_ || !url_) return usage_fault("write network check NAME URL");
    const std::string line = text("{} {}", method_.value_or("GET"), *url_);
    if (line.contains('\n')) return usage_fault("the URL has a line break");
    const auto configuration = file_ ? Configuration::of_file(*file_) : of_daemon(common);
    RETURN_IF_FAILED(configuration);
    const auto network = network_in(*configuration, *name_);
    RETURN_IF_FAILED(network);

    const auto request = OutboundRequest::parse(line);
    const auto permission =
        request.and_then([&](const auto& parsed) { return permit_request(*name_, *network, parsed); });
    JsonObject result;
    result.add("ok", true).add("allowed", permission.has_value());
    permission
        ? result.add("rule", permission->rule->str()).add("secrets", JsonArray::of(permission->secrets))
        : result.add("reason", permission.error());
    const std::string shown = permission
                                  ? explain_permission(*name_, *network, request->url.origin, *permission)
                                  : text("refused: {}\n", permission.error());
    RETURN_IF_FAILED(json_ ? print_json(result.str()) : print_text(printable_lines(shown)));
    return permission ? ExitStatus::Success : ExitStatus::UserError;
  }

 private:
  static Attempt<Configuration> of_daemon(const CommonOptions& common) {
    auto connection = connect_to_daemon(common);
    if (!connection) return failure("{}; --config FILE works without a daemon", connection.error());
    return Configuration::of_daemon(*connection);
  }

  std::optional<std::string> action_;
  std::optional<std::string> name_;
  std::optional<std::string> url_;
  std::optional<std::string> method_;
  std::optional<std::string> file_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_network_command() {
  return std::make_unique<NetworkCommand>();
}

}  // namespace sandboxd::cli
