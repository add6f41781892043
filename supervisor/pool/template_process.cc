#include "supervisor/pool/template_process.h"

#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/strings.h"
#include "ipc/json/text.h"
#include "ipc/unix_socket.h"
#include "supervisor/process/spawn.h"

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

TemplateProcess::TemplateProcess(EventLoop& loop, Children& children, Handlers handlers)
    : loop_(loop),
      children_(children),
      handlers_(std::move(handlers)),
      start_deadline_(loop, [this] { give_up("was not ready within pool.start_timeout"); }) {}

TemplateProcess::~TemplateProcess() {
  if (pid_ != 0) children_.abandon(pid_);
  fail_requests();
}

Result<> TemplateProcess::start(const std::vector<std::string>& command, std::chrono::milliseconds patience) {
  auto sockets = socket_pair(SOCK_SEQPACKET);
  RETURN_IF_FAILED(sockets);
  auto output = socket_pair(SOCK_STREAM);
  RETURN_IF_FAILED(output);
  const auto pid = spawn(loop_, {command.front(),
                                 {command.begin() + 1, command.end()},
                                 output->second.get(),
                                 sockets->second.get(),
                                 kTemplateSocket,
                                 kTemplateVariable});
  RETURN_IF_FAILED(pid);
  pid_ = *pid;
  children_.watch(
      pid_, {[this](const Exit& exit) { on_exit(exit); }, [this] { give_up("was stopped by a signal"); }});
  socket_ = std::move(sockets->first);
  watch_.emplace(loop_, socket_.get(), [this] { read_packet(); });
  // The dynamic linker and V8 explain a failure only on stderr.
  const auto keep_output = [this](std::string_view bytes) {
    constexpr std::size_t kKeptBytes = kKiB;
    last_output_ += bytes.substr(0, kKeptBytes - last_output_.size());
  };
  output_.emplace(loop_, std::move(output->first), Stream::Handlers{keep_output, [] {}});
  output_->resume_reading();
  start_deadline_.set(patience);
  return {};
}

void TemplateProcess::fork(Workers::Unborn unborn, ForkRequest request) {
  std::vector<int> passed =
      unborn.worker->cgroup() != nullptr ? unborn.worker->cgroup()->procs_files() : std::vector<int>();
  passed.insert(passed.begin(), unborn.socket.get());
  if (const Result<> sent = send_packet(socket_.get(), bytes_of(request), passed, MSG_DONTWAIT); !sent) {
    fork_error_ = sent.error();
    return unborn.worker->never_forked();
  }
  requested_.push_back(unborn.worker);
}

void TemplateProcess::give_up(const std::string& reason) {
  if (reason_.empty()) reason_ = reason;
  children_.send_signal(pid_, SIGKILL);
}

bool TemplateProcess::read_packet() {
  std::array<char, kLargestTemplatePacket> buffer;
  const ssize_t length = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  // A reset is reported once, ahead of the packets that are still queued.
  if (length < 0) return errno == ECONNRESET;
  if (static_cast<std::size_t>(length) < sizeof(TemplatePacket)) {
    watch_.reset();
    children_.send_signal(pid_, SIGKILL);
    return false;
  }
  const std::string_view packet(buffer.data(), static_cast<std::size_t>(length));
  on_packet(from_bytes<TemplatePacket>(packet), packet.substr(sizeof(TemplatePacket)));
  return true;
}

void TemplateProcess::on_packet(TemplatePacket packet, std::string_view content) {
  if (packet.event == TemplateEvent::Failed) return give_up(text("failed: {}", content));
  if (packet.event == TemplateEvent::Ready && !is_ready()) return accept_facts(content);
  const bool is_answer = packet.event == TemplateEvent::Forked || packet.event == TemplateEvent::ForkFailed;
  if (!is_answer || requested_.empty()) return give_up("sent a message out of phase");
  Worker* worker = requested_.front();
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
  start_deadline_.cancel();
  if (pid_ != 0) handlers_.on_ready();
}

void TemplateProcess::on_exit(const Exit& exit) {
  pid_ = 0;
  while (read_packet()) {
  }
  output_->read_remainder();
  fail_requests();
  const std::string_view output = trim(last_output_);
  handlers_.on_lost(!reason_.empty() ? reason_
                                     : text("{}{}{}", exit.describe(), output.empty() ? "" : ": ", output));
}

void TemplateProcess::fail_requests() {
  for (Worker* worker : std::exchange(requested_, {})) worker->never_forked();
}

}  // namespace sandboxd
