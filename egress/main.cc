// sandboxd-egress is started by the supervisor alone. It makes scripts' HTTP requests.

#include <csignal>
#include <cstdio>

#include "egress/broker.h"
#include "ipc/build_id.h"
#include "ipc/unix_socket.h"
#include "policy/confinement/confine.h"

namespace sandboxd::egress {
namespace {

Result<Descriptor> greet_supervisor() {
  RETURN_IF_FAILED(send_packet(kBrokerSocket, "ready"));
  std::array<char, 16> answer{};
  PassedDescriptors passed;
  RETURN_IF_FAILED(receive_packet(kBrokerSocket, answer, passed));
  if (!passed[0]) return failure("the supervisor sent no socket");
  return std::move(passed[0]);
}

Result<> run_broker(const BrokerArguments& arguments) {
  const pid_t supervisor = ::getppid();
  ::signal(SIGPIPE, SIG_IGN);
  // Never destroyed: its libraries would call back into parts that have gone.
  auto& broker = *new Broker;
  RETURN_IF_FAILED(broker.prepare(arguments));
  report_forbidden_call([](int number) {
    std::fprintf(stderr, "it made the forbidden syscall %s\n", syscall_name(number).c_str());
  });
  RETURN_IF_FAILED(confine_broker(arguments.account, supervisor, arguments.memory_bytes));
  return greet_supervisor().and_then([&](Descriptor stream) { return broker.serve(std::move(stream)); });
}

}  // namespace
}  // namespace sandboxd::egress

int main(int count, char** values) {
  using namespace sandboxd;
  const Result<> served =
      BrokerArguments::parse({values + 1, values + count}, build_id()).and_then(egress::run_broker);
  if (!served) std::fprintf(stderr, "sandboxd-egress: %s\n", served.error().c_str());
  ::_exit(served ? 0 : 1);
}
