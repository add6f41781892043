#include "worker/template/library_loader.h"

#include <poll.h>
#include <sys/resource.h>

#include <array>
#include <cmath>
#include <cstring>

#include <v8-array-buffer.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-script.h>
#include <v8-typed-array.h>
#include <v8-wasm.h>

#include "worker/engine/strings.h"
#include "worker/job/fatal_errors.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kLoadingMemoryMb = 1024;
constexpr std::size_t kLongestReason = 4 * kKiB;

// Only the soft limit, since a worker must be able to set a higher one. No library can make the call.
class LoadingMemoryCap {
 public:
  LoadingMemoryCap() {
    ::getrlimit(RLIMIT_DATA, &before_);
    const rlimit capped{std::min<rlim_t>(before_.rlim_cur, kLoadingMemoryMb * kMiB), before_.rlim_max};
    ::setrlimit(RLIMIT_DATA, &capped);
  }
  LoadingMemoryCap(const LoadingMemoryCap&) = delete;
  ~LoadingMemoryCap() {
    ::setrlimit(RLIMIT_DATA, &before_);
    set_failure_report(-1, {});
  }

  // Names the file that is at fault if memory runs out from now on.
  void blame(std::string_view path) {
    packet_ = std::string(bytes_of(TemplatePacket{TemplateEvent::Failed, 0})) +
              text("{}: the template ran out of memory; it may take {} MB", path, kLoadingMemoryMb);
    set_failure_report(kTemplateSocket, packet_);
  }

 private:
  rlimit before_{RLIM_INFINITY, RLIM_INFINITY};
  std::string packet_;
};

class Loader {
 public:
  Loader(Engine& engine, Guest& guest) : engine_(engine), isolate_(engine.isolate()), guest_(guest) {}

  Result<> add(ProfileFile& file) {
    return step(file, [&]() -> Result<> {
      const auto content = content_of(file);
      RETURN_IF_FAILED(content);
      return call("addLibrary", {to_js(isolate_, file.name), *content}).transform([](double) {});
    });
  }

  Result<> add(const SqlModule& sql) {
    const v8::HandleScope handles(isolate_);
    return call("addLibrary", {to_js(isolate_, "#duckdb"), sql.make_exports(isolate_)}).transform([](double) {
    });
  }

  Result<> run(const ProfileFile& file) {
    return step(file, [&] { return finish("beginLibrary", {to_js(isolate_, file.name)}); });
  }

  Result<> warm_up(const ProfileFile& file) {
    return step(file, [&] {
      return finish("beginWarmup",
                    {to_js(isolate_, {file.bytes.get(), file.size}), to_js(isolate_, file.path)});
    });
  }

 private:
  Result<> step(const ProfileFile& file, const auto& action) {
    const v8::HandleScope handles(isolate_);
    memory_cap_.blame(file.path);
    const Result<> done = action();
    if (!done) return failure("{}: {}", file.path, done.error());
    return {};
  }

  Result<v8::Local<v8::Value>> content_of(ProfileFile& file) {
    if (file.path.ends_with(".mjs")) return failure("an ES module must be bundled with --format=cjs first");
    const v8::TryCatch attempt(isolate_);
    const bool is_script = file.path.ends_with(".js") || file.path.ends_with(".cjs");
    const v8::MaybeLocal<v8::Value> made = is_script                      ? compile_script(file)
                                           : file.path.ends_with(".wasm") ? compile_wasm(file)
                                                                          : copy_bytes(file);
    file.bytes.reset();
    if (v8::Local<v8::Value> content; made.ToLocal(&content)) return content;

    v8::Local<v8::String> words;
    if (!attempt.HasCaught() || !attempt.Exception()->ToString(context()).ToLocal(&words))
      return failure("the template has no memory left for it");
    const std::string cause = to_utf8(isolate_, words, kLongestReason);
    if (!is_script) return std::unexpected(cause);
    const bool is_module = cause.contains("import") || cause.contains("export");
    return failure("line {}: {}{}", attempt.Message()->GetLineNumber(context()).FromMaybe(0), cause,
                   is_module ? "; bundle it with --format=cjs" : "");
  }

  v8::MaybeLocal<v8::Value> compile_script(ProfileFile& file) {
    // The prefix keeps it from passing for a job's code: see bindings/scripts.cc.
    v8::ScriptCompiler::Source source(adopt_text(isolate_, std::move(file.bytes), file.size),
                                      v8::ScriptOrigin(to_js(isolate_, "library:" + file.name)));
    std::array parameters{to_js(isolate_, "exports"), to_js(isolate_, "require"), to_js(isolate_, "module")};
    return v8::ScriptCompiler::CompileFunction(context(), &source, parameters.size(), parameters.data());
  }

  v8::MaybeLocal<v8::Value> compile_wasm(const ProfileFile& file) {
    return v8::WasmModuleObject::Compile(
        isolate_, {reinterpret_cast<const std::uint8_t*>(file.bytes.get()), file.size});
  }

  v8::MaybeLocal<v8::Value> copy_bytes(const ProfileFile& file) {
    v8::Local<v8::ArrayBuffer> buffer;
    if (!v8::ArrayBuffer::MaybeNew(isolate_, file.size).ToLocal(&buffer)) return {};
    if (file.size > 0) std::memcpy(buffer->Data(), file.bytes.get(), file.size);
    return v8::Uint8Array::New(buffer, 0, file.size);
  }

  // Runs the promises and timers that `beginning` starts.
  Result<> finish(std::string_view beginning, Guest::Arguments arguments) {
    auto sleep_ms = call(beginning, arguments);
    for (; sleep_ms && *sleep_ms >= 0; sleep_ms = call("continueLoading", {})) {
      const auto nanoseconds = std::llround(*sleep_ms * 1e6);
      const timespec pause{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
      if (nanoseconds > 0) ::ppoll(nullptr, 0, &pause, nullptr);
      engine_.run_pending_work(false);
    }
    return sleep_ms.transform([](double) {});
  }

  // Gives the Progress of loading.js.
  Result<double> call(std::string_view name, Guest::Arguments arguments) {
    const v8::HandleScope handles(isolate_);
    const auto result = guest_.call(name, arguments);
    RETURN_IF_FAILED(result);
    if ((*result)->IsNumber()) return result->As<v8::Number>()->Value();
    return std::unexpected(to_utf8(isolate_, result->As<v8::String>(), kLongestReason));
  }

  v8::Local<v8::Context> context() const { return isolate_->GetCurrentContext(); }

  Engine& engine_;
  v8::Isolate* isolate_;
  Guest& guest_;
  LoadingMemoryCap memory_cap_;
};

}  // namespace

Result<> load_libraries(Engine& engine, Guest& guest, ProfileFiles files, const SqlModule* sql) {
  Loader loader(engine, guest);
  if (sql != nullptr) RETURN_IF_FAILED(loader.add(*sql));
  // All are added before any runs, so that they can require each other in any order.
  for (ProfileFile& file : files.libraries) RETURN_IF_FAILED(loader.add(file));
  for (const ProfileFile& file : files.libraries) RETURN_IF_FAILED(loader.run(file));
  for (const ProfileFile& file : files.warmups) RETURN_IF_FAILED(loader.warm_up(file));
  return {};
}

}  // namespace sandboxd
