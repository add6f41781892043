// sandboxd-worker is started by the supervisor alone. It becomes a template, and its forks become workers.

#include <fcntl.h>

#include <csignal>
#include <cstdio>

#include <v8-initialization.h>

#include "base/os/files.h"
#include "ipc/build_id.h"
#include "ipc/json/writer.h"
#include "ipc/template_messages.h"
#include "ipc/unix_socket.h"
#include "worker/memory/free_lists.h"
#include "worker/memory/huge_pages.h"
#include "worker/memory/lazy_mappings.h"
#include "worker/template/fork_server.h"
#include "worker/template/library_loader.h"
#include "worker/template/sql_module.h"

namespace sandboxd {
namespace {

Result<> report(TemplateEvent event, std::string_view content) {
  const std::string head(bytes_of(TemplatePacket{event, 0}));
  return send_packet(kTemplateSocket,
                     head + std::string(content.substr(0, kLargestTemplatePacket - head.size())));
}

// An ignored or blocked signal survives exec.
void reset_signals() {
  for (int signal = 1; signal < NSIG; ++signal) ::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

Result<> run_template(const TemplateArguments& arguments) {
  const Confinement::Plan plan{arguments.namespaces, arguments.account, ::getppid()};
  reset_signals();
  const AddressSpace space;
  const Rewinder::Seed seed;
  const auto sql = load_sql_module(arguments);
  RETURN_IF_FAILED(sql);
  put_engine_code_on_huge_pages(space);
  auto memory_status = open_file("/proc/self/statm", O_RDONLY);
  RETURN_IF_FAILED(memory_status);
  auto files = ProfileFiles::read(arguments);
  RETURN_IF_FAILED(files);
  // Never destroyed: V8 is not shut down, and fatal handlers refer to the runner.
  auto& engine = *new Engine;
  auto& runner = *new Runner(engine);

  const auto confinement = Confinement::enter_as_template(plan);
  RETURN_IF_FAILED(confinement);
  RETURN_IF_FAILED(runner.load_guest());
  RETURN_IF_FAILED(load_libraries(engine, runner.guest(), std::move(*files), *sql));
  const auto contents = runner.prepare(!arguments.libraries.empty());
  RETURN_IF_FAILED(contents);
  JsonObject facts;
  facts.add("v8", v8::V8::GetVersion())
      .add("contents", RawJson{*contents})
      .add_present("namespacesMissing", confinement->namespaces_missing());

  make_small_mappings_lazy(space);
  use_up_free_lists();
  // What every worker needs is mapped back here, once.
  RETURN_IF_FAILED(runner.warm_up_as_worker());
  put_heap_on_huge_pages(space);
  RETURN_IF_FAILED(report(TemplateEvent::Ready, facts.str()));
  return serve_forks(*confinement, runner, space, seed, std::move(*memory_status), *sql != nullptr);
}

}  // namespace
}  // namespace sandboxd

int main(int count, char** values) {
  using namespace sandboxd;
  const auto arguments = TemplateArguments::parse({values + 1, values + count}, build_id());
  const Result<> served = arguments.and_then(run_template);
  if (!served && (!arguments || !report(TemplateEvent::Failed, served.error()))) {
    std::fprintf(stderr, "sandboxd-worker: %s\n", served.error().c_str());
  }
  ::_exit(served ? 0 : 1);
}
