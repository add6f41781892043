#include "worker/engine/engine.h"

#include <malloc.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include <libplatform/libplatform.h>
#include <v8-container.h>
#include <v8-initialization.h>
#include <v8-script.h>

#include "policy/limits.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

constexpr std::array kFlags{
    // A fork copies one thread only.
    "--single-threaded",
    // Two of these are the young generation that kMemoryHeadroomMb allows for.
    "--max-semi-space-size=16",
    // What the template compiled must still be there in every worker.
    "--no-flush-bytecode",
    "--no-flush-liftoff-code",
    // A full collection stops a worker's only thread, and most jobs end before they need one. A smaller
    // memory limit still brings it on sooner.
    "--initial-old-space-size=96",
    // It gives memory back from an idle heap, by writing to pages that workers share.
    "--no-memory-reducer",
    // Otherwise WebAssembly waits for a thread to optimise it, and stays in its baseline code.
    "--wasm-sync-tier-up",
    // Python runs on one of WebAssembly's own stacks, and recursion through C fills the usual 1 MB after 700
    // calls. V8 keeps up to 4 MB of them for the next use, and makes none larger than --stack-size.
    "--wasm-stack-switching-stack-size=3968",
    "--stack-size=3968",
    // A copy of the builtins beside the code range would have to be faulted in anew by every worker.
    "--no-short-builtin-calls",
    // It reserves six times the length of each string, and RLIMIT_DATA counts that though it is never
    // touched.
    "--no-json-stringify-fast-path",
    // With one thread it gains nothing, and a task left by one job of a session would run in the next.
    "--no-wasm-async-compilation",
};

// V8's default, which JavaScript keeps in spite of --stack-size.
constexpr std::uintptr_t kScriptStackBytes = 984 * kKiB;

// Dates and Intl read these once, on first use.
void pin_locale_and_time_zone() {
  ::setenv("TZ", "UTC", 1);
  ::setenv("LC_ALL", "en_US", 1);
  ::tzset();
}

constexpr std::string_view kReadHostFacts =
    "new Date(0).toString(); new Date(0).toLocaleString(); (1).toLocaleString(); 'a'.localeCompare('b');"
    "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0);";

// V8 drops cached code only once its bytecode is flushed, which here is never. Every job of a session, and
// every `eval`, would stay for good. Turning the cache off instead would recompile each `new RegExp`.
void clear_compilation_cache(v8::Isolate* isolate, v8::GCType /*type*/, v8::GCCallbackFlags /*flags*/) {
  isolate->ClearCachesForTesting();
}

std::size_t keep_heap_limit(void* /*data*/, std::size_t current_limit, std::size_t /*initial_limit*/) {
  return current_limit;
}

}  // namespace

Engine::Engine() {
  pin_locale_and_time_zone();
  // Left to itself, malloc keeps freed buffers of up to 32 MB, and they would count against the job.
  ::mallopt(M_MMAP_THRESHOLD, kMiB);
  for (const char* flag : kFlags) v8::V8::SetFlagsFromString(flag);
  platform_ = v8::platform::NewSingleThreadedDefaultPlatform();
  v8::V8::InitializePlatform(platform_.get());
  // fatal_errors.cc has the signal handler.
  v8::V8::EnableWebAssemblyTrapHandler(/*use_v8_signal_handler=*/false);
  v8::V8::Initialize();

  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator = &allocator_;
  parameters.constraints.set_max_old_generation_size_in_bytes(2 * kLargestMemoryMb * kMiB);
  // The code range is writable from the start, so RLIMIT_DATA does not see it fill.
  parameters.constraints.set_code_range_size_in_bytes(64 * kMiB);
  isolate_ = v8::Isolate::New(parameters);
  isolate_->Enter();
  isolate_->SetStackLimit(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - kScriptStackBytes);
  isolate_->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  // With this option V8 walks the stack for us. Without, it cuts our trace from the script's, and fails a
  // check when Error.stackTraceLimit is huge.
  isolate_->SetCaptureStackTraceForUncaughtExceptions(true, 32,
                                                      v8::StackTrace::kExposeFramesAcrossSecurityOrigins);
  isolate_->AddGCPrologueCallback(
      clear_compilation_cache,
      static_cast<v8::GCType>(v8::kGCTypeIncrementalMarking | v8::kGCTypeMarkSweepCompact));

  const v8::HandleScope handles(isolate_);
  const v8::Local<v8::Context> context = v8::Context::New(isolate_);
  context->Enter();
  v8::Script::Compile(context, to_js(isolate_, kReadHostFacts))
      .ToLocalChecked()
      ->Run(context)
      .ToLocalChecked();
}

void Engine::run_pending_work(const bool& must_stop) {
  while (!must_stop) {
    isolate_->PerformMicrotaskCheckpoint();
    if (must_stop || !v8::platform::PumpMessageLoop(platform_.get(), isolate_)) return;
  }
}

void Engine::drop_pending_work() {
  // V8 empties the queue when a microtask is terminated.
  isolate_->CancelTerminateExecution();
  isolate_->TerminateExecution();
  isolate_->PerformMicrotaskCheckpoint();
  isolate_->CancelTerminateExecution();
}

void Engine::empty_young_generation() {
  // V8 has no call for this, so garbage brings it on. An object is promoted by its second scavenge.
  int scavenges_left = 2;
  const v8::Isolate::GCCallbackWithData count = [](v8::Isolate*, v8::GCType, v8::GCCallbackFlags,
                                                   void* left) { --*static_cast<int*>(left); };
  isolate_->AddGCEpilogueCallback(count, &scavenges_left, v8::kGCTypeScavenge);
  while (scavenges_left > 0) {
    const v8::HandleScope handles(isolate_);
    v8::Array::New(isolate_, kKiB);
  }
  isolate_->RemoveGCEpilogueCallback(count, &scavenges_left);
  run_pending_work(false);
}

void Engine::limit_growth(std::size_t bytes) {
  const std::size_t total = used_heap_bytes(isolate_) + bytes;
  allocator_.limit(isolate_, total);
  buffer_pressure_.limit(isolate_, static_cast<std::int64_t>(bytes));
  intl_garbage_.watch(isolate_);
  // Removing a callback is the one way that V8 offers to lower the heap's limit.
  isolate_->AddNearHeapLimitCallback(keep_heap_limit, nullptr);
  isolate_->RemoveNearHeapLimitCallback(keep_heap_limit, total + 2 * kMiB);
}

}  // namespace sandboxd
