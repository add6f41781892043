#include "supervisor/pool/template_process.h"

#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/strings.h"
#include "ipc/json/text.h"
#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

std::vector<std::string> read_names(std::string_view json) {
  std::vector<std::string> names;
  for (const std::string_view element : json_elements(json).value_or(std::vector<std::string_view>()))
    names.push_back(json_string(element).value_or(""));
  return names;
}

void read_contents(std::string_view json, TemplateFacts& facts) {
  const auto members = json_members(json);
  if (!members) return;
  for (const auto& [name, value] : *members) {
    if (name == "globals") facts.globals = read_names(value);
    if (name == "libraries") facts.libraries = read_names(value);
  }
}

}  // namespace

TemplateProcess::TemplateProcess(EventLoop& loop, Children& children)
    : Child(loop, children, {kTemplateSocket, kTemplateVariable}) {
  static_assert(kLargestTemplatePacket <= kLargestPacket);
}

TemplateProcess::~TemplateProcess() {
  fail_requests();
}

void TemplateProcess::fork(Workers::PendingFork pending, ForkRequest request) {
  std::vector<int> passed =
      pending.worker->cgroup() != nullptr ? pending.worker->cgroup()->procs_files() : std::vector<int>();
  passed.insert(passed.begin(), pending.socket.get());
  if (const Result<> sent = send_packet(socket(), bytes_of(request), passed, MSG_DONTWAIT); !sent) {
    fork_error_ = sent.error();
    return pending.worker->never_forked();
  }
  requested_.push_back(pending.worker);
}

void TemplateProcess::on_packet(std::string_view bytes) {
  if (bytes.size() < sizeof(TemplatePacket)) return give_up("sent a malformed message");
  const auto packet = from_bytes<TemplatePacket>(bytes);
  const std::string_view content = bytes.substr(sizeof packet);
  if (packet.event == TemplateEvent::Failed) return give_up(text("failed: {}", content));
  if (packet.event == TemplateEvent::Ready && !is_ready()) return accept_facts(content);
  const bool is_answer = packet.event == TemplateEvent::Forked || packet.event == TemplateEvent::ForkFailed;
  if (!is_answer || requested_.empty()) return give_up("sent a message out of phase");
  const auto worker = std::move(requested_.front());
  requested_.pop_front();
  fork_error_ = packet.event == TemplateEvent::Forked ? "" : text("fork: {}", std::strerror(packet.value));
  fork_error_.empty() ? worker->adopt(packet.value) : worker->never_forked();
}

void TemplateProcess::accept_facts(std::string_view json) {
  const auto members = check_json(json) ? json_members(trim(json)) : std::nullopt;
  if (!members) return give_up("sent a malformed greeting");
  TemplateFacts facts;
  for (const auto& [name, value] : *members) {
    if (name == "v8") facts.v8_version = json_string(value).value_or("");
    if (name == "contents") read_contents(value, facts);
    if (name == "namespacesMissing") facts.namespaces_missing = json_string(value);
  }
  facts_ = std::move(facts);
  report_ready();
}

void TemplateProcess::fail_requests() {
  for (const auto& worker : std::exchange(requested_, {})) worker->never_forked();
}

}  // namespace sandboxd
