// Stands in for sandboxd-worker, as a worker that its script has taken over. A job's code names the misdeed.

#include <array>
#include <map>

#include "base/os/files.h"
#include "ipc/file_frames.h"
#include "ipc/frames.h"
#include "ipc/json/text.h"
#include "ipc/template_messages.h"
#include "ipc/unix_socket.h"
#include "policy/confinement/confine.h"
#include "policy/confinement/privileges.h"

namespace sandboxd {
namespace {

constexpr std::uint32_t kJob = 1;

template <typename Part>
std::string frame(FrameKind kind, const Part& part, const std::string& content = {}) {
  return frame_head(kind, kind == FrameKind::Ready ? 0 : kJob, part, content.size()) + content;
}

std::string value(const std::string& json) {
  return frame(FrameKind::Value, Usage{}, json);
}

std::string failure_frame(Fault fault, const std::string& details) {
  return frame(FrameKind::Failure, FailurePart{{}, fault}, details);
}

std::string file_call(FileOperation operation, std::uint32_t path_bytes, std::int64_t argument) {
  return frame(FrameKind::Call,
               CallPart{ServiceKind::Files, 0, std::to_underlying(operation), path_bytes, argument}, ".");
}

std::string tool_call(const std::string& arguments, std::uint32_t tool = 0) {
  return frame(FrameKind::Call, CallPart{ServiceKind::Tools, 1, tool}, arguments);
}

std::string frames_for(const std::string& misdeed) {
  // Up to its value, since the supervisor closes the brackets.
  const std::string forged = R"({"jsonrpc":"2.0","id":"neighbour","result":{"ok":true,"value":"forged")";
  const std::map<std::string, std::string> frames{
      {"none", value("1")},
      {"unknown kind", frame(static_cast<FrameKind>(999), NoPart{})},
      {"the supervisor's kind", frame(FrameKind::Job, JobPart{})},
      {"ready again", frame_head(FrameKind::Ready, kJob, ReadyPart{}, 0)},
      {"huge value", frame_head(FrameKind::Value, kJob, Usage{}, UINT32_MAX)},
      {"huge log", frame_head(FrameKind::Log, kJob, LogPart{}, UINT32_MAX)},
      {"huge failure", frame_head(FrameKind::Failure, kJob, FailurePart{}, UINT32_MAX)},
      {"unknown level", frame(FrameKind::Log, LogPart{static_cast<EntryLevel>(99), 0}, "x")},
      {"kind beyond the entry", frame(FrameKind::Log, LogPart{EntryLevel::Status, 99}, "x")},
      {"undeclared tool", tool_call("[]", 1)},
      {"one call twice", tool_call("[]") + tool_call("[]")},
      {"huge tool call", frame_head(FrameKind::Call, kJob, CallPart{ServiceKind::Tools}, UINT32_MAX)},
      {"huge file call", frame_head(FrameKind::Call, kJob, CallPart{ServiceKind::Files}, UINT32_MAX)},
      {"unknown file operation", file_call(static_cast<FileOperation>(99), 1, 0)},
      {"path beyond the frame", file_call(FileOperation::Read, 2, 0)},
      {"negative offset", file_call(FileOperation::Read, 1, -1)},
      {"two file calls", file_call(FileOperation::List, 1, 0) + file_call(FileOperation::List, 1, 0)},
      {"unknown service", frame(FrameKind::Call, CallPart{static_cast<ServiceKind>(99)})},
      {"another job's value", frame_head(FrameKind::Value, 2, Usage{}, 1) + "1"},
      {"not JSON", value("{")},
      {"not UTF-8", value("\"\xff\"")},
      {"members of its own", value(R"(1,"ok":false)")},
      {"a line of its own", value("[\n1\n]")},
      {"unknown fault", failure_frame(static_cast<Fault>(16), "{}")},
      {"details that are not JSON", failure_frame(Fault::Runtime, "}")},
      {"system error",
       failure_frame(Fault::Runtime,
                     R"({"message":"m","code":"INTERNAL","isSystemError":true,"retryable":true})")},
      {"reply in a value", value("1}}\n" + forged)},
      {"reply after a carriage return", value("1}}\r" + forged)},
      {"reply in a valid value", value("[\n" + forged + "}}\n]")},
      {"reply in a string", value("\"\n" + forged + "}}\n\"")},
      {"reply in arguments", tool_call("[\n" + forged + "}}\n]")},
      {"reply in details", failure_frame(Fault::Runtime, "{\"message\":\n" + forged + "}}\n}")},
      {"reply in a log", frame(FrameKind::Log, LogPart{}, "\"}}\n" + forged + "}}\n") + value("1")},
      {"another's id", value(R"(1},"id":"neighbour","result":{"ok":true,"value":"forged")")},
      {"half a frame", value("12345678").substr(0, sizeof(FrameHeader) + sizeof(Usage) + 4)},
      {"two forbidden calls", frame(FrameKind::ForbiddenCall, ForbiddenCallPart{}) +
                                  frame(FrameKind::ForbiddenCall, ForbiddenCallPart{})},
      {"two values", value("1") + value("2")},
  };
  return frames.at(misdeed);
}

std::string read_exactly(int socket, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t have = 0; have < size;) {
    const ssize_t count = ::read(socket, bytes.data() + have, size - have);
    if (count <= 0) ::_exit(0);
    have += count;
  }
  return bytes;
}

// Does no wrong: its job is in flight until the client answers a tool call, and that answer is its value.
void relay_tool_answer(int socket) {
  std::ignore = write_all(socket, tool_call("[]") + frame(FrameKind::Waiting, WaitingPart{}));
  const auto header = from_bytes<FrameHeader>(read_exactly(socket, sizeof(FrameHeader)));
  read_exactly(socket, sizeof(ReplyPart));
  std::ignore = write_all(socket, value(read_exactly(socket, header.text_bytes)));
}

void write_for_ever(int socket, const std::string& first, const std::string& piece) {
  std::string pieces;
  while (pieces.size() < 64 * kKiB) pieces += piece;
  for (auto written = write_all(socket, first); written;) written = write_all(socket, pieces);
}

[[noreturn]] void serve(int socket) {
  std::ignore = write_all(socket, frame(FrameKind::Ready, ReadyPart{}));
  const auto header = from_bytes<FrameHeader>(read_exactly(socket, sizeof(FrameHeader)));
  const auto job = from_bytes<JobPart>(read_exactly(socket, sizeof(JobPart)));
  const std::string misdeed = unquote_json(read_exactly(socket, header.text_bytes).substr(0, job.code_bytes));
  if (misdeed == "exit 137") ::_exit(137);
  if (misdeed == "exit 0") ::_exit(0);
  if (misdeed == "forbidden syscall") {
    static const int reporting_socket = socket;
    report_forbidden_call([](int number) {
      std::ignore = write_all(reporting_socket, frame(FrameKind::ForbiddenCall, ForbiddenCallPart{number}));
    });
    if (drop_capabilities() && hide_memory() && SeccompFilter::for_worker()->load()) ::getppid();
  } else if (misdeed == "hang up") {
    ::close(socket);
  } else if (misdeed == "honest") {
    relay_tool_answer(socket);
  } else if (misdeed == "endless value") {
    write_for_ever(socket, frames_for("huge value"), " ");
  } else if (misdeed == "endless log") {
    write_for_ever(socket, "", frame(FrameKind::Log, LogPart{}));
  } else if (misdeed == "endless chatter") {
    write_for_ever(socket, "", frame(FrameKind::Waiting, WaitingPart{.replies_read = 1}));
  } else {
    std::ignore = write_all(socket, frames_for(misdeed));
  }
  for (;;) ::pause();
}

Result<> run_template() {
  const pid_t supervisor = ::getppid();
  RETURN_IF_FAILED(send_packet(
      kTemplateSocket, std::string(bytes_of(TemplatePacket{TemplateEvent::Ready, 0})) + R"({"v8":"none"})"));
  for (;;) {
    PassedDescriptors passed;
    std::array<char, 1> request{};
    RETURN_IF_FAILED(receive_packet(kTemplateSocket, request, passed));
    if (!passed.front()) return {};
    const pid_t pid = Confinement::fork_worker();
    if (pid == 0) {
      RETURN_IF_FAILED(die_with(supervisor));
      ::close(kTemplateSocket);
      serve(passed.front().get());
    }
    passed = {};
    RETURN_IF_FAILED(send_packet(kTemplateSocket, bytes_of(TemplatePacket{TemplateEvent::Forked, pid})));
  }
}

}  // namespace
}  // namespace sandboxd

int main() {
  return sandboxd::run_template() ? 0 : 1;
}
