#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "worker/engine/native_memory.h"

// One interface to zlib, Brotli and Zstandard, in both directions.
namespace sandboxd {

struct CodecSettings {
  bool compresses = false;
  // Keys and values, as the library numbers them. zlib's keys are those of ZlibParameter.
  std::vector<std::pair<int, int>> parameters;
  std::vector<std::uint8_t> dictionary;
  // Of the whole input, where Zstandard is to record it. Negative if unknown.
  std::int64_t pledged_size = -1;
};

enum class ZlibParameter : std::uint8_t { WindowBits, Level, MemoryLevel, Strategy };

struct CodecStep {
  std::size_t read = 0;
  std::size_t written = 0;
  bool has_ended = false;
  // The library's own number for an error, or 0.
  int error = 0;
  std::string message;
};

class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  virtual ~Codec() = default;

  // Works until the input is used up, the output is full or the stream ends. `flush` is the library's own.
  virtual CodecStep step(int flush, std::span<const std::uint8_t> input, std::span<std::uint8_t> output) = 0;

  // Only zlib's compressor can do this. Its input so far must have been flushed.
  virtual void set_level(int /*level*/, int /*strategy*/) {}
};

// Each gives null for settings that its library refuses.
std::unique_ptr<Codec> open_brotli(CodecSettings settings);
std::unique_ptr<Codec> open_zlib(CodecSettings settings);
std::unique_ptr<Codec> open_zstd(const CodecSettings& settings);

// As the libraries call an allocator.
inline void* allocate_for_codec(void* /*unused*/, std::size_t bytes) {
  return allocate_native(bytes);
}

inline void free_for_codec(void* /*unused*/, void* memory) {
  free_native(memory);
}

}  // namespace sandboxd
