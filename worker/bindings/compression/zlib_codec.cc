#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <limits>

#include "worker/bindings/compression/codec.h"

namespace sandboxd {
namespace {

uInt zlib_size(std::size_t size) {
  return static_cast<uInt>(std::min<std::size_t>(size, std::numeric_limits<uInt>::max()));
}

class ZlibCodec : public Codec {
 public:
  explicit ZlibCodec(CodecSettings settings) : settings_(std::move(settings)) {
    stream_.zalloc = [](void*, uInt count, uInt size) {
      return allocate_for_codec(nullptr, std::size_t{count} * size);
    };
    stream_.zfree = free_for_codec;
  }

  ~ZlibCodec() override { settings_.compresses ? ::deflateEnd(&stream_) : ::inflateEnd(&stream_); }

  bool start() {
    constexpr int kUsualMemoryLevel = 8;
    const int window_bits = parameter(ZlibParameter::WindowBits, MAX_WBITS);
    const int status =
        settings_.compresses
            ? deflateInit2(&stream_, parameter(ZlibParameter::Level, Z_DEFAULT_COMPRESSION), Z_DEFLATED,
                           window_bits, parameter(ZlibParameter::MemoryLevel, kUsualMemoryLevel),
                           parameter(ZlibParameter::Strategy, Z_DEFAULT_STRATEGY))
            : inflateInit2(&stream_, window_bits);
    if (status != Z_OK) return false;
    // A zlib stream asks for its dictionary as it is read, and gzip has none.
    const bool takes_dictionary_now = window_bits < 0 || (settings_.compresses && window_bits <= MAX_WBITS);
    return settings_.dictionary.empty() || !takes_dictionary_now || set_dictionary();
  }

  CodecStep step(int flush, std::span<const std::uint8_t> input, std::span<std::uint8_t> output) override {
    stream_.next_in = input.data();
    stream_.avail_in = zlib_size(input.size());
    stream_.next_out = output.data();
    stream_.avail_out = zlib_size(output.size());
    int status = settings_.compresses ? ::deflate(&stream_, flush) : ::inflate(&stream_, flush);
    if (status == Z_NEED_DICT && !settings_.dictionary.empty() && set_dictionary())
      status = ::inflate(&stream_, flush);

    CodecStep done{zlib_size(input.size()) - stream_.avail_in, zlib_size(output.size()) - stream_.avail_out,
                   status == Z_STREAM_END};
    // Z_BUF_ERROR only says that it needs more input or more room.
    if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR) return done;
    done.error = status;
    if (status == Z_NEED_DICT) {
      done.message = settings_.dictionary.empty() ? "Missing dictionary" : "Bad dictionary";
    } else {
      done.message = stream_.msg != nullptr ? stream_.msg : ::zError(status);
    }
    return done;
  }

  void set_level(int level, int strategy) override {
    // The buffers of the last step may be gone.
    std::uint8_t no_room = 0;
    stream_.next_out = &no_room;
    stream_.avail_in = stream_.avail_out = 0;
    if (settings_.compresses) ::deflateParams(&stream_, level, strategy);
  }

 private:
  int parameter(ZlibParameter wanted, int usual) const {
    for (const auto& [key, value] : settings_.parameters) {
      if (key == static_cast<int>(wanted)) return value;
    }
    return usual;
  }

  bool set_dictionary() {
    const auto set = settings_.compresses ? ::deflateSetDictionary : ::inflateSetDictionary;
    return set(&stream_, settings_.dictionary.data(), zlib_size(settings_.dictionary.size())) == Z_OK;
  }

  CodecSettings settings_;
  z_stream stream_{};
};

}  // namespace

std::unique_ptr<Codec> open_zlib(CodecSettings settings) {
  auto codec = std::make_unique<ZlibCodec>(std::move(settings));
  return codec->start() ? std::move(codec) : nullptr;
}

}  // namespace sandboxd
