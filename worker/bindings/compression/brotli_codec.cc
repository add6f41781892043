#include <brotli/decode.h>
#include <brotli/encode.h>

#include <algorithm>

#include "worker/bindings/compression/codec.h"

namespace sandboxd {
namespace {

class BrotliEncoder : public Codec {
 public:
  ~BrotliEncoder() override {
    ::BrotliEncoderDestroyInstance(state_);
    ::BrotliEncoderDestroyPreparedDictionary(prepared_);
  }

  bool start(CodecSettings settings) {
    for (const auto& [key, value] : settings.parameters) {
      if (::BrotliEncoderSetParameter(state_, static_cast<BrotliEncoderParameter>(key), value) == 0)
        return false;
    }
    dictionary_ = std::move(settings.dictionary);
    if (dictionary_.empty()) return true;
    prepared_ =
        ::BrotliEncoderPrepareDictionary(BROTLI_SHARED_DICTIONARY_RAW, dictionary_.size(), dictionary_.data(),
                                         BROTLI_MAX_QUALITY, allocate_for_codec, free_for_codec, nullptr);
    return prepared_ != nullptr && ::BrotliEncoderAttachPreparedDictionary(state_, prepared_) != 0;
  }

  CodecStep step(int flush, std::span<const std::uint8_t> input, std::span<std::uint8_t> output) override {
    const std::uint8_t* next_in = input.data();
    std::uint8_t* next_out = output.data();
    std::size_t unread = input.size();
    std::size_t room = output.size();
    const auto operation =
        static_cast<BrotliEncoderOperation>(std::clamp<int>(flush, 0, BROTLI_OPERATION_EMIT_METADATA));
    if (::BrotliEncoderCompressStream(state_, operation, &unread, &next_in, &room, &next_out, nullptr) == 0)
      return {.error = -1, .message = "Compression failed"};
    return {input.size() - unread, output.size() - room, ::BrotliEncoderIsFinished(state_) != 0};
  }

 private:
  // Brotli refers to it, and makes no copy.
  std::vector<std::uint8_t> dictionary_;
  BrotliEncoderPreparedDictionary* prepared_ = nullptr;
  BrotliEncoderState* state_ = ::BrotliEncoderCreateInstance(allocate_for_codec, free_for_codec, nullptr);
};

class BrotliDecoder : public Codec {
 public:
  ~BrotliDecoder() override { ::BrotliDecoderDestroyInstance(state_); }

  bool start(CodecSettings settings) {
    for (const auto& [key, value] : settings.parameters) {
      if (::BrotliDecoderSetParameter(state_, static_cast<BrotliDecoderParameter>(key), value) == 0)
        return false;
    }
    dictionary_ = std::move(settings.dictionary);
    return dictionary_.empty() ||
           ::BrotliDecoderAttachDictionary(state_, BROTLI_SHARED_DICTIONARY_RAW, dictionary_.size(),
                                           dictionary_.data()) != 0;
  }

  CodecStep step(int /*flush*/, std::span<const std::uint8_t> input,
                 std::span<std::uint8_t> output) override {
    const std::uint8_t* next_in = input.data();
    std::uint8_t* next_out = output.data();
    std::size_t unread = input.size();
    std::size_t room = output.size();
    const auto result = ::BrotliDecoderDecompressStream(state_, &unread, &next_in, &room, &next_out, nullptr);
    if (result != BROTLI_DECODER_RESULT_ERROR)
      return {input.size() - unread, output.size() - room, result == BROTLI_DECODER_RESULT_SUCCESS};
    return {.error = ::BrotliDecoderGetErrorCode(state_), .message = "Decompression failed"};
  }

 private:
  std::vector<std::uint8_t> dictionary_;
  BrotliDecoderState* state_ = ::BrotliDecoderCreateInstance(allocate_for_codec, free_for_codec, nullptr);
};

template <typename Direction>
std::unique_ptr<Codec> start_brotli(CodecSettings settings) {
  auto codec = std::make_unique<Direction>();
  return codec->start(std::move(settings)) ? std::move(codec) : nullptr;
}

}  // namespace

std::unique_ptr<Codec> open_brotli(CodecSettings settings) {
  const auto start = settings.compresses ? start_brotli<BrotliEncoder> : start_brotli<BrotliDecoder>;
  return start(std::move(settings));
}

}  // namespace sandboxd
