#include "worker/bindings/file_call.h"

#include <v8-array-buffer.h>
#include <v8-exception.h>

#include "ipc/file_frames.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

// A longer path is cut to one that is still too long, so that the supervisor says so.
std::string path_from(v8::Isolate* isolate, v8::Local<v8::Value> value) {
  constexpr std::size_t kLongestCharacter = 4;
  return to_utf8(isolate, value.As<v8::String>(), kLongestFilePath + kLongestCharacter)
      .substr(0, kLongestFilePath + 1);
}

void return_bytes(Channel& channel, const NativeCall& call, std::size_t size) {
  v8::Isolate* isolate = call.GetIsolate();
  v8::Local<v8::ArrayBuffer> buffer;
  if (v8::ArrayBuffer::MaybeNew(isolate, size).ToLocal(&buffer)) {
    channel.receive_ahead(static_cast<char*>(buffer->Data()), size);
    return call.GetReturnValue().Set(buffer);
  }
  std::array<char, 4 * kKiB> dropped;
  for (; size > 0; size -= std::min(size, dropped.size()))
    channel.receive_ahead(dropped.data(), std::min(size, dropped.size()));
  isolate->ThrowException(v8::Exception::RangeError(to_js(isolate, "Array buffer allocation failed")));
}

}  // namespace

void call_file(Channel& channel, const NativeCall& call) {
  using v8::Value;
  if (!has_arguments<&Value::IsUint32, &Value::IsString, &Value::IsArrayBufferView, &Value::IsNumber>(call))
    return;
  // A template has no workspace.
  if (!channel.is_connected()) return;
  v8::Isolate* isolate = call.GetIsolate();
  const std::string path = path_from(isolate, call[1]);
  const std::span<char> content = bytes_of_view(call[2]);
  const double argument = call[3].As<v8::Number>()->Value();
  // The guest checks both, with built-ins that a script can replace. To the supervisor either is a violation.
  if (content.size() > kLargestFileTransfer || !(argument >= 0 && argument <= 0x1p62)) {
    isolate->ThrowException(v8::Exception::RangeError(to_js(isolate, "A size or position is out of range")));
    return;
  }
  const CallPart part{.service = ServiceKind::Files,
                      .operation = call[0].As<v8::Uint32>()->Value(),
                      .head_bytes = static_cast<std::uint32_t>(path.size()),
                      .argument = static_cast<std::int64_t>(argument)};
  channel.send(FrameKind::Call, part, path, {content.data(), content.size()});

  const auto [reply, size] = channel.await_reply(ServiceKind::Files);
  if (reply.status == CallStatus::Done) return return_bytes(channel, call, size);
  std::string error(size, '\0');
  channel.receive_ahead(error.data(), size);
  if (reply.status == CallStatus::Failed) call.GetReturnValue().Set(to_js(isolate, error));
}

}  // namespace sandboxd
