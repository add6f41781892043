#include "worker/template/fork_server.h"

#include <array>
#include <cerrno>

#include <v8-isolate.h>
#include <v8-statistics.h>

#include "base/strings.h"
#include "ipc/template_messages.h"
#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

std::int64_t young_generation_bytes() {
  v8::HeapSpaceStatistics space;
  for (std::size_t index = 0; v8::Isolate::GetCurrent()->GetHeapSpaceStatistics(&space, index); ++index) {
    if (std::string_view(space.space_name()) == "new_space")
      return static_cast<std::int64_t>(space.space_size());
  }
  return 0;
}

// Private writable memory, which is what RLIMIT_DATA counts, and the stack. V8's young generation is left
// out, since a job's headroom allows for all of it.
Result<std::int64_t> data_bytes(const Descriptor& memory_status) {
  constexpr std::size_t kDataField = 5;
  std::array<char, 256> content;
  const ssize_t length = ::pread(memory_status.get(), content.data(), content.size(), 0);
  if (length < 0) return system_failure("cannot read the template's size");
  const auto fields = split({content.data(), static_cast<std::size_t>(length)}, " ");
  const auto pages = fields.size() > kDataField ? parse_integer(fields[kDataField]) : std::nullopt;
  if (!pages) return failure("cannot read the template's size");
  return *pages * ::sysconf(_SC_PAGESIZE) - young_generation_bytes();
}

}  // namespace

Result<> serve_forks(const Confinement& confinement, Runner& runner, const AddressSpace& space,
                     const Rewinder::Seed& seed, Descriptor memory_status, bool has_sql) {
  const auto inherited_bytes = data_bytes(memory_status);
  RETURN_IF_FAILED(inherited_bytes);
  memory_status.reset();
  // The loop stays off the heap: see put_heap_on_huge_pages.
  for (;;) {
    PassedDescriptors passed;
    std::array<char, 1> request;
    const auto length = receive_packet(kTemplateSocket, request, passed);
    RETURN_IF_FAILED(length);
    if (*length == 0 || !passed.front()) return {};

    const auto kind = static_cast<ForkRequest>(request[0]);
    if (kind == ForkRequest::Rewindable) Rewinder::Seed::record(space);
    const pid_t pid = Confinement::fork_worker();
    if (pid == 0) {
      const auto rewinder = kind == ForkRequest::Rewindable ? seed.grow() : nullptr;
      // V8 checks how deep its stack is, but DuckDB does not.
      if (has_sql && kind != ForkRequest::Rewindable) seed.lend_signal_stack();
      for (const int inherited :
           {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, kTemplateSocket, space.descriptor()}) {
        ::close(inherited);
      }
      const int socket = passed.front().release();
      if (!rewinder) abandon_setup(socket, rewinder.error());
      if (const Result<> confined = confinement.enter_as_worker(passed); !confined) {
        abandon_setup(socket, confined.error());
      }
      if (*rewinder != nullptr) runner.serve_and_rewind(socket, **rewinder, *inherited_bytes);
      runner.serve(socket, kind, *inherited_bytes);
    }
    const TemplatePacket answer{pid < 0 ? TemplateEvent::ForkFailed : TemplateEvent::Forked,
                                pid < 0 ? errno : pid};
    // The supervisor must see the worker's socket close when the worker dies, so no copy may stay here.
    passed = {};
    RETURN_IF_FAILED(send_packet(kTemplateSocket, bytes_of(answer)));
  }
}

}  // namespace sandboxd
