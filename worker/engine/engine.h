#pragma once

#include <cstdint>
#include <memory>

#include <v8-context.h>
#include <v8-isolate.h>
#include <v8-platform.h>

#include "worker/engine/buffer_allocator.h"
#include "worker/engine/buffer_pressure.h"
#include "worker/engine/intl_garbage.h"

namespace sandboxd {

// V8, with the process's one isolate and one context, both entered for good. It starts no thread, so the
// process can fork. It is never shut down: the process just ends.
class Engine {
 public:
  // Reads the files that V8 and ICU want, so it must come before confinement.
  Engine();
  Engine(const Engine&) = delete;

  v8::Isolate* isolate() const { return isolate_; }

  // Runs microtasks and V8's own tasks, such as compiling Wasm, until none is left or `must_stop` is set.
  void run_pending_work(const bool& must_stop);

  // After TerminateExecution: drops the microtasks that are left, and lets JavaScript run again.
  void drop_pending_work();

  // For a template. Left nearly full, it would have each worker collect it, at many times a small job's cost.
  void empty_young_generation();

  // Lets the heap and buffers grow by `bytes` from their present size.
  void limit_growth(std::size_t bytes);

 private:
  std::unique_ptr<v8::Platform> platform_;
  BufferAllocator allocator_;
  BufferPressure buffer_pressure_;
  IntlGarbage intl_garbage_{allocator_};
  v8::Isolate* isolate_ = nullptr;
};

}  // namespace sandboxd
