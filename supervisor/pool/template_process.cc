#include "supervisor/pool/template_process.h"

#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/strings.h"
#include "ipc/json/value.h"
#include "ipc/unix_socket.h"

namespace sandboxd {

TemplateProcess::TemplateProcess(EventLoop& loop, Children& children, TemplateSource source)
    : Child(loop, children, {kTemplateSocket, kTemplateVariable}), source_(std::move(source)) {
  static_assert(kLargestTemplatePacket <= kLargestPacket);
}

TemplateProcess::~TemplateProcess() {
  fail_requests();
}

void TemplateProcess::fork(Workers::PendingFork pending, ForkRequest request) {
  CgroupSlot* cgroup = pending.worker->cgroup();
  const auto send = [&](std::vector<int> passed) {
    passed.insert(passed.begin(), pending.socket.get());
    return send_packet(socket(), bytes_of(request), passed, MSG_DONTWAIT);
  };
  if (const Result<> sent = cgroup != nullptr ? cgroup->procs_files().and_then(send) : send({}); !sent) {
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
  const JsonValue facts(json);
  if (!facts.has("v8")) return give_up("sent a malformed greeting");
  facts_.v8_version = facts["v8"].string();
  facts_.globals = facts["contents"]["globals"].strings();
  facts_.libraries = facts["contents"]["libraries"].strings();
  facts_.namespaces_missing = facts["namespacesMissing"].if_string();
  report_ready();
}

void TemplateProcess::fail_requests() {
  for (const auto& worker : std::exchange(requested_, {})) worker->never_forked();
}

}  // namespace sandboxd
