#include "worker/job/fatal_errors.h"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstring>
#include <exception>

#include <v8-initialization.h>

#include "base/strings.h"
#include "base/units.h"
#include "ipc/json/writer.h"
#include "policy/confinement/rlimits.h"
#include "policy/confinement/seccomp.h"
#include "worker/memory/allocation_watch.h"
#include "worker/memory/lazy_mappings.h"

namespace v8 {
// Public in V8, but Node.js does not install v8-wasm-trap-handler-posix.h.
bool TryHandleWebAssemblyTrapPosix(int, siginfo_t*, void*);  // NOLINT(readability-identifier-naming)
}  // namespace v8

namespace sandboxd {
namespace {

// Handlers take no argument of ours.
const Channel* reporting_channel = nullptr;
const bool* is_between_jobs = nullptr;
int failure_report_socket = -1;
std::string_view failure_report;
// Roughly where the stack can grow no further.
std::uintptr_t stack_end = 0;

[[noreturn]] void die_of(int signal) {
  ::signal(signal, SIG_DFL);
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_UNBLOCK, &all, nullptr);
  // seccomp allows no tgkill, and so no raise().
  ::kill(0, signal);
  ::_exit(128 + signal);
}

[[noreturn]] void fail_for_good(Fault fault, std::string_view details_json) {
  reporting_channel->send(FrameKind::Failure, FailurePart{measure_usage(-1), fault, true}, details_json);
  ::_exit(0);
}

bool is_script_running() {
  return reporting_channel->is_connected() && !*is_between_jobs;
}

[[noreturn]] void report_out_of_memory() {
  if (failure_report_socket >= 0 &&
      ::write(failure_report_socket, failure_report.begin(), failure_report.size()) > 0)
    ::_exit(1);
  if (!reporting_channel->is_connected()) die_of(SIGABRT);
  fail_for_good(Fault::Memory, "{}");
}

[[noreturn]] void on_abort() {
  if (allocation_was_refused()) report_out_of_memory();
  die_of(SIGABRT);
}

void on_out_of_memory(const char* /*location*/, const v8::OOMDetails& /*details*/) {
  report_out_of_memory();
}

// V8 stops on purpose where it has no exception to throw. The same script would do it again.
void on_failed_check(const char* /*file*/, int /*line*/, const char* message) {
  const std::string_view reason = message;
  // An array or table that outgrows V8's largest size bypasses the OOM handler. The words are V8's, and no
  // script can supply them.
  if (reason.starts_with("Fatal JavaScript") || allocation_was_refused()) report_out_of_memory();
  if (!is_script_running()) die_of(SIGABRT);
  const std::string sentence = text("The script made V8 stop: {}", utf8_prefix(reason, kKiB));
  fail_for_good(Fault::Runtime, JsonObject().add("message", sentence).str());
}

// V8's generated code has no words for a failed check, only a breakpoint instruction.
constexpr std::string_view kStoppedAtBreakpoint =
    R"({"message":"The script made V8 stop at one of its internal limits.",)"
    R"("hint":"Look for a split or a match that would give over a hundred million elements."})";

constexpr std::string_view kStackOverflowed =
    R"({"message":"The script made native code run out of stack.",)"
    R"("hint":"Look for JSON or SQL that is nested thousands of levels deep."})";

bool is_at_stack_end(const void* address) {
  constexpr std::uintptr_t kMargin = kMiB;
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  return place > stack_end - kMargin && place < stack_end + kMargin;
}

void on_fatal_signal(int signal, siginfo_t* details, void* context) {
  const bool is_own_fault = details->si_code > 0;
  if (signal == SIGSEGV && is_own_fault && restore_lazy_mapping(details->si_addr)) return;
  if (v8::TryHandleWebAssemblyTrapPosix(signal, details, context)) return;
  // ICU follows the null pointer that a refused malloc gave it.
  if (is_own_fault && allocation_was_refused()) report_out_of_memory();
  if (is_own_fault && signal == SIGTRAP && is_script_running())
    fail_for_good(Fault::Runtime, kStoppedAtBreakpoint);
  if (is_own_fault && signal == SIGSEGV && is_script_running() && is_at_stack_end(details->si_addr))
    fail_for_good(Fault::Runtime, kStackOverflowed);
  die_of(signal);
}

void on_forbidden_call(int number) {
  reporting_channel->send(FrameKind::ForbiddenCall, ForbiddenCallPart{number});
}

}  // namespace

void set_failure_report(int socket, std::string_view packet) {
  failure_report_socket = socket;
  failure_report = packet;
}

void report_fatal_errors(v8::Isolate* isolate, const Channel& channel, const bool& job_has_ended) {
  reporting_channel = &channel;
  is_between_jobs = &job_has_ended;
  stack_end =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - static_cast<std::uintptr_t>(kStackBytes);
  report_forbidden_call(on_forbidden_call);
  isolate->SetOOMErrorHandler(on_out_of_memory);
  v8::V8::SetFatalMemoryErrorCallback(on_out_of_memory);
  v8::V8::SetFatalErrorHandler(on_failed_check);
  std::set_terminate(on_abort);

  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  // The handler may itself touch a library that is mapped lazily.
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) ::sigaction(signal, &action, nullptr);
}

}  // namespace sandboxd
