// For the constructors that take an allocator.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "worker/bindings/compression/codec.h"

namespace sandboxd {
namespace {

constexpr ZSTD_customMem kZstdMemory{allocate_for_codec, free_for_codec, nullptr};

bool zstd_failed(std::size_t result) {
  return ::ZSTD_isError(result) != 0;
}

// The experimental ones can make the library keep pointers into the caller's buffers.
bool is_stable_parameter(int key) {
  return key >= ZSTD_c_compressionLevel && key <= ZSTD_c_overlapLog;
}

CodecStep zstd_step(std::size_t result, const ZSTD_inBuffer& input, const ZSTD_outBuffer& output,
                    bool may_end) {
  if (zstd_failed(result))
    return {.error = ::ZSTD_getErrorCode(result), .message = ::ZSTD_getErrorName(result)};
  return {input.pos, output.pos, may_end && result == 0};
}

class ZstdEncoder : public Codec {
 public:
  ~ZstdEncoder() override { ::ZSTD_freeCCtx(state_); }

  bool start(const CodecSettings& settings) {
    for (const auto& [key, value] : settings.parameters) {
      // To start a thread is a violation of the sandbox.
      if (key == ZSTD_c_nbWorkers) continue;
      if (!is_stable_parameter(key) ||
          zstd_failed(::ZSTD_CCtx_setParameter(state_, static_cast<ZSTD_cParameter>(key), value)))
        return false;
    }
    const auto size = settings.pledged_size < 0 ? ZSTD_CONTENTSIZE_UNKNOWN : settings.pledged_size;
    if (zstd_failed(::ZSTD_CCtx_setPledgedSrcSize(state_, size)) ||
        zstd_failed(
            ::ZSTD_CCtx_loadDictionary(state_, settings.dictionary.data(), settings.dictionary.size())))
      return false;
    // Zstandard does not check the pledge of a frame that ends in its first step.
    return settings.pledged_size < 0 || step(ZSTD_e_continue, {}, {}).error == 0;
  }

  CodecStep step(int flush, std::span<const std::uint8_t> input, std::span<std::uint8_t> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const auto directive = static_cast<ZSTD_EndDirective>(std::clamp<int>(flush, 0, ZSTD_e_end));
    const std::size_t result = ::ZSTD_compressStream2(state_, &out, &in, directive);
    return zstd_step(result, in, out, directive == ZSTD_e_end);
  }

 private:
  ZSTD_CCtx* state_ = ::ZSTD_createCCtx_advanced(kZstdMemory);
};

class ZstdDecoder : public Codec {
 public:
  ~ZstdDecoder() override { ::ZSTD_freeDCtx(state_); }

  bool start(const CodecSettings& settings) {
    for (const auto& [key, value] : settings.parameters) {
      if (!is_stable_parameter(key) ||
          zstd_failed(::ZSTD_DCtx_setParameter(state_, static_cast<ZSTD_dParameter>(key), value)))
        return false;
    }
    return !zstd_failed(
        ::ZSTD_DCtx_loadDictionary(state_, settings.dictionary.data(), settings.dictionary.size()));
  }

  CodecStep step(int /*flush*/, std::span<const std::uint8_t> input,
                 std::span<std::uint8_t> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t result = ::ZSTD_decompressStream(state_, &out, &in);
    return zstd_step(result, in, out, true);
  }

 private:
  ZSTD_DCtx* state_ = ::ZSTD_createDCtx_advanced(kZstdMemory);
};

template <typename Direction>
std::unique_ptr<Codec> start_zstd(const CodecSettings& settings) {
  auto codec = std::make_unique<Direction>();
  return codec->start(settings) ? std::move(codec) : nullptr;
}

}  // namespace

std::unique_ptr<Codec> open_zstd(const CodecSettings& settings) {
  return settings.compresses ? start_zstd<ZstdEncoder>(settings) : start_zstd<ZstdDecoder>(settings);
}

}  // namespace sandboxd
