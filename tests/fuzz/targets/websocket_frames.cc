// A WebSocket peer's bytes give the same messages and the same pongs however they are sliced, a bounded part
// of them is held, and a close is safe at any point.

#include "supervisor/transports/websocket/message_reader.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

constexpr std::int64_t kLongestMessage = 256;

struct Heard {
  std::string messages;
  std::string output;
  bool is_closed = false;
};

Heard serve(const Slices& slices) {
  static WebSocket::Engine engine;
  Heard heard;
  WebSocket socket(engine, [&](std::string_view bytes) { heard.output += bytes; });
  socket.accept("AAAAAAAAAAAAAAAAAAAAAA==", kRpcSubprotocol);
  require(std::exchange(heard.output, {}).starts_with("HTTP/1.1 101 "));
  websocket::MessageReader reader;
  for (std::string_view slice : slices) {
    while (!slice.empty() || socket.has_backlog()) {
      const auto piece = socket.read(slice);
      heard.is_closed = !piece;
      if (heard.is_closed) return heard;
      const auto message = reader.add(*piece, kLongestMessage);
      require(reader.buffered_bytes() <= kLongestMessage + 3);
      // Whether a long message is refused before a fault in it is seen does depend on the slices.
      if (!message || message->is_too_long) continue;
      require(message->fault.has_value() == !is_json(message->text.view()));
      heard.messages += text("{} {}\n", message->text.view(), message->fault.value_or(""));
    }
  }
  const std::string before_close = heard.output;
  socket.close(WebSocket::CloseCode::GoingAway, "bye");
  require(heard.output.starts_with(before_close + "\x88\x05\x03\xE9" + "bye"));
  heard.output = before_close;
  return heard;
}

}  // namespace

void test_input(std::string_view input) {
  const Heard whole = serve({input});
  for (const Slices& slices : slicings_of(input)) {
    const Heard sliced = serve(slices);
    require(sliced.messages == whole.messages);
    // Text that is not UTF-8 can be found at its first bad byte, or only once the character is whole.
    if (sliced.is_closed == whole.is_closed) require(sliced.output == whole.output);
  }
}

}  // namespace sandboxd::fuzz
