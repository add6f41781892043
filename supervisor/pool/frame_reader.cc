#include "supervisor/pool/frame_reader.h"

#include <algorithm>
#include <array>
#include <utility>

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
    {FrameKind::Call, "call", sizeof(CallPart), Content::Text},
    {FrameKind::Waiting, "waiting", sizeof(WaitingPart), Content::Text},
    {FrameKind::Value, "value", sizeof(Usage), Content::JsonValue},
    {FrameKind::Failure, "failure", sizeof(FailurePart), Content::JsonObject},
    {FrameKind::ForbiddenCall, "forbidden call", sizeof(ForbiddenCallPart), Content::Text},
});

const FrameShape* shape_of(FrameKind kind) {
  const auto* shape = std::ranges::find(kShapes, kind, &FrameShape::kind);
  return shape == kShapes.end() ? nullptr : shape;
}

Content content_of(const Frame& frame) {
  const bool is_tool_call =
      frame.kind == FrameKind::Call && from_bytes<CallPart>(frame.part).service == ServiceKind::Tools;
  return is_tool_call ? Content::JsonArray : shape_of(frame.kind)->content;
}

}  // namespace

Result<std::optional<Frame>> FrameReader::read(std::string_view& bytes, const Permit& permit) {
  if (!header_) {
    if (!fill_from(bytes, header_bytes_, sizeof(FrameHeader))) return std::nullopt;
    RETURN_IF_FAILED(accept_header());
  }
  const FrameShape& shape = *shape_of(header_->kind);
  if (!fill_from(bytes, frame_.part, shape.part_bytes)) return std::nullopt;
  if (!std::exchange(is_permitted_, true)) RETURN_IF_FAILED(accept_size(permit));
  const Content content = content_of(frame_);
  if (!fill_from(bytes, frame_.text, header_->text_bytes)) {
    if (content != Content::Text) scanner_.scan(frame_.text);
    return std::nullopt;
  }
  if (content != Content::Text) RETURN_IF_FAILED(check_text());
  Frame frame = std::move(frame_);
  *this = FrameReader();
  return frame;
}

Result<> FrameReader::accept_header() {
  const auto header = from_bytes<FrameHeader>(header_bytes_);
  if (shape_of(header.kind) == nullptr)
    return failure("a frame of unknown kind {}", std::to_underlying(header.kind));
  header_ = header;
  frame_.kind = header.kind;
  frame_.job = header.job;
  return {};
}

Result<> FrameReader::accept_size(const Permit& permit) {
  const std::string_view name = shape_of(frame_.kind)->name;
  const auto largest = permit(frame_);
  if (!largest) return failure("a {} frame out of phase", name);
  if (header_->text_bytes > *largest)
    return failure("a {} frame of {} bytes, above its cap of {}", name, header_->text_bytes, *largest);
  frame_.text.reserve(header_->text_bytes);
  return {};
}

Result<> FrameReader::check_text() {
  const FrameShape& shape = *shape_of(frame_.kind);
  const Content content = content_of(frame_);
  if (const Result<> valid = scanner_.finish(frame_.text); !valid) {
    return failure("a {} frame that is not JSON ({})", shape.name, valid.error());
  }
  // The text is passed on as it is, and a line break would let it forge a line of the client protocol.
  if (scanner_.has_line_break()) return failure("a {} frame with a line break", shape.name);
  const bool is_wrong_type =
      (content == Content::JsonArray && (frame_.text.front() != '[' || frame_.text.back() != ']')) ||
      (content == Content::JsonObject && (frame_.text.front() != '{' || frame_.text.back() != '}'));
  if (is_wrong_type) return failure("a {} frame with JSON of the wrong type", shape.name);
  frame_.facts = scanner_.facts();
  return {};
}

}  // namespace sandboxd
