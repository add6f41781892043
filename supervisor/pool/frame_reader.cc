#include "supervisor/pool/frame_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ipc/file_frames.h"

namespace sandboxd {
namespace {

enum class Content : std::uint8_t { Text, JsonValue, JsonArray, JsonObject };

struct FrameShape {
  FrameKind kind;
  std::string_view name;
  std::size_t part_bytes;
  Content content;
};

constexpr auto kShapes = std::to_array<FrameShape>({
    {FrameKind::Ready, "ready", sizeof(ReadyPart), Content::Text},
    {FrameKind::SetupFailed, "set-up", 0, Content::Text},
    {FrameKind::Log, "log", sizeof(LogPart), Content::Text},
    {FrameKind::ToolCall, "tool call", sizeof(ToolCallPart), Content::JsonArray},
    {FrameKind::Waiting, "waiting", sizeof(WaitingPart), Content::Text},
    {FrameKind::Resumed, "resumed", 0, Content::Text},
    {FrameKind::Value, "value", sizeof(Usage), Content::JsonValue},
    {FrameKind::Failure, "failure", sizeof(FailurePart), Content::JsonObject},
    {FrameKind::FileCall, "file call", sizeof(FileCallPart), Content::Text},
});

const FrameShape* shape_of(FrameKind kind) {
  const auto* shape = std::ranges::find(kShapes, kind, &FrameShape::kind);
  return shape == kShapes.end() ? nullptr : shape;
}

// Moves bytes to `target` until it is `size` long, and says whether it is.
bool fill(std::string& target, std::size_t size, std::string_view& bytes) {
  const std::size_t taken = std::min(size - target.size(), bytes.size());
  target += bytes.substr(0, taken);
  bytes.remove_prefix(taken);
  return target.size() == size;
}

}  // namespace

Result<std::optional<Frame>> FrameReader::read(std::string_view& bytes, const Permit& permit) {
  if (!header_) {
    if (!fill(header_bytes_, sizeof(FrameHeader), bytes)) return std::nullopt;
    RETURN_IF_FAILED(accept_header(permit));
  }
  const FrameShape& shape = *shape_of(header_->kind);
  if (!fill(frame_.part, shape.part_bytes, bytes)) return std::nullopt;
  if (!fill(frame_.text, header_->text_bytes, bytes)) {
    if (shape.content != Content::Text) scanner_.scan(frame_.text);
    return std::nullopt;
  }
  if (shape.content != Content::Text) RETURN_IF_FAILED(check_text());
  Frame frame = std::move(frame_);
  *this = FrameReader();
  return frame;
}

Result<> FrameReader::accept_header(const Permit& permit) {
  const auto header = from_bytes<FrameHeader>(header_bytes_);
  const FrameShape* shape = shape_of(header.kind);
  if (shape == nullptr) return failure("a frame of unknown kind {}", std::to_underlying(header.kind));
  const auto largest = permit(header.kind);
  if (!largest) return failure("a {} frame out of phase", shape->name);
  if (header.text_bytes > *largest)
    return failure("a {} frame of {} bytes, above its cap of {}", shape->name, header.text_bytes, *largest);
  header_ = header;
  frame_.kind = header.kind;
  frame_.text.reserve(header.text_bytes);
  return {};
}

Result<> FrameReader::check_text() {
  const FrameShape& shape = *shape_of(frame_.kind);
  if (const Result<> valid = scanner_.finish(frame_.text); !valid) {
    return failure("a {} frame that is not JSON ({})", shape.name, valid.error());
  }
  // The text is passed on as it is, and a line break would let it forge a line of the client protocol.
  if (scanner_.has_line_break()) return failure("a {} frame with a line break", shape.name);
  const bool is_wrong_type =
      (shape.content == Content::JsonArray && (frame_.text.front() != '[' || frame_.text.back() != ']')) ||
      (shape.content == Content::JsonObject && (frame_.text.front() != '{' || frame_.text.back() != '}'));
  if (is_wrong_type) return failure("a {} frame with JSON of the wrong type", shape.name);
  frame_.facts = scanner_.facts();
  return {};
}

}  // namespace sandboxd
