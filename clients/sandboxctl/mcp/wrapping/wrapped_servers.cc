#include "clients/sandboxctl/mcp/wrapping/wrapped_servers.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// Clients commonly give up on `tools/list` after 30 or 60.
constexpr int kStartSeconds = 25;
constexpr std::size_t kLongestIdentifier = 120;

// A name that both JavaScript and Python take after a dot.
std::string identifier_for(std::string_view name) {
  std::string identifier(name.substr(0, kLongestIdentifier));
  std::ranges::replace_if(identifier, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return identifier.empty() || std::isdigit(identifier.front()) != 0 ? '_' + identifier : identifier;
}

std::unexpected<JsonObject> refusal(std::string_view code, std::string_view message) {
  return std::unexpected(JsonObject().add("code", code).add("message", message));
}

}  // namespace

WrappedServers::WrappedServers(std::vector<ServerEntry> entries) {
  for (ServerEntry& entry : entries) servers_.emplace_back(std::move(entry), [this] { on_change(); });
  for (WrappedServer& server : servers_) server.start();
}

// They wind down side by side, and are then waited for in turn.
WrappedServers::~WrappedServers() {
  for (WrappedServer& server : servers_) server.close_input();
}

void WrappedServers::when_started(std::function<void()> then) {
  is_starting() ? waiting_.push_back(std::move(then)) : then();
}

void WrappedServers::tick() {
  if (++seconds_waited_ < kStartSeconds) return;
  for (WrappedServer& server : servers_) {
    if (server.is_expected())
      server.stop_expecting(text("it has not listed its tools within {}s", kStartSeconds));
  }
}

bool WrappedServers::is_starting() const {
  return std::ranges::any_of(servers_, &WrappedServer::is_expected);
}

JsonArray WrappedServers::names() const {
  return JsonArray::of(std::views::keys(offers_));
}

JsonArray WrappedServers::entries() const {
  JsonArray entries;
  for (const auto& [name, offer] : offers_)
    entries.add(JsonObject().add("name", name).add_members(offer.tool.details));
  return entries;
}

std::string WrappedServers::summary() const {
  if (servers_.empty()) return "";
  std::vector<std::string> parts;
  parts.reserve(servers_.size());
  for (const WrappedServer& server : servers_) {
    parts.push_back(text("`{}` ({})", identifier_for(server.name()),
                         server.trouble().empty() ? std::to_string(server.tools().size()) : "not available"));
  }
  return text("The code can call the tools of these servers: {}.", join(parts, ", "));
}

std::function<void()> WrappedServers::call(const std::string& name, std::string_view arguments,
                                           const Client::ToolReply& reply) {
  const auto offer = offers_.find(name);
  const auto values = json_elements(arguments).value_or(std::vector<std::string_view>());
  const std::string_view first = values.empty() || values.front() == "null" ? "{}" : values.front();
  if (offer == offers_.end()) {
    reply(refusal("NOT_FOUND", text("The tool \"{}\" is no longer offered.", name)));
  } else if (values.size() > 1 || !first.starts_with('{')) {
    reply(refusal("INVALID_ARGUMENTS",
                  text("The tool \"{}\" takes one object, with its arguments by name.", name)));
  } else {
    return offer->second.server->call(std::string(offer->second.tool.name), first, reply);
  }
  return nullptr;
}

void WrappedServers::add_interests(std::vector<pollfd>& wanted) {
  for (WrappedServer& server : servers_) wanted.append_range(server.interests());
}

void WrappedServers::advance(std::span<const pollfd> ready) {
  for (WrappedServer& server : servers_) {
    server.advance(ready[0].revents, ready[1].revents);
    ready = ready.subspan(2);
  }
}

void WrappedServers::on_change() {
  offers_.clear();
  // A name that needs no change is placed first, so that it always means its own tool.
  for (const bool is_changed : {false, true}) {
    for (WrappedServer& server : servers_) {
      for (const WrappedTool& tool : server.tools()) {
        const std::string wanted = identifier_for(server.name()) + '.' + identifier_for(tool.name);
        if (is_changed == (wanted == server.name() + '.' + tool.name)) continue;
        std::string name = wanted;
        for (int number = 2; offers_.contains(name); ++number) name = text("{}_{}", wanted, number);
        offers_.emplace(std::move(name), Offer{&server, tool});
      }
    }
  }
  if (std::string listing = summary() + entries().str(); listing != last_listing_) {
    last_listing_ = std::move(listing);
    ++revision_;
  }
  if (is_starting()) return;
  for (const auto& then : std::exchange(waiting_, {})) then();
}

}  // namespace sandboxd::cli
