#include "clients/sandboxctl/io/interrupts.h"

#include <array>
#include <cerrno>

namespace sandboxd::cli {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t arrived = 0;

// Runs as a signal handler.
void record(int signal) {
  arrived = signal;
}

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
  struct sigaction deferring{};
  deferring.sa_handler = record;
  deferring.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : kSignals) {
    struct sigaction previous{};
    ::sigaction(signal, nullptr, &previous);
    // As under nohup.
    if (previous.sa_handler == SIG_IGN) continue;
    ::sigaction(signal, &deferring, nullptr);
    replaced_.emplace_back(signal, previous);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  for (const auto& [signal, previous] : replaced_) ::sigaction(signal, &previous, nullptr);
  if (arrived != 0) std::raise(arrived);
}

Result<> wait_for(std::span<pollfd> descriptors) {
  // The signals are let in only within ppoll, or one could slip between the check and the wait.
  sigset_t interrupts;
  sigset_t usual;
  sigemptyset(&interrupts);
  for (const int signal : kSignals) sigaddset(&interrupts, signal);
  ::sigprocmask(SIG_BLOCK, &interrupts, &usual);
  Result<> waited;
  while (waited && arrived == 0 && ::ppoll(descriptors.data(), descriptors.size(), nullptr, &usual) < 0) {
    if (errno != EINTR) waited = system_failure("poll");
  }
  ::sigprocmask(SIG_SETMASK, &usual, nullptr);
  if (arrived != 0) return failure("interrupted");
  return waited;
}

}  // namespace sandboxd::cli
