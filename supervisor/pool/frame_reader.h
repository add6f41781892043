#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "ipc/frames.h"
#include "ipc/json/scanner.h"

namespace sandboxd {

// A frame from a worker, whole and well formed.
struct Frame {
  FrameKind kind = FrameKind::Ready;
  // As long as the kind's part: read it with from_bytes.
  std::string part;
  // For a kind that carries JSON: valid, on one line, and of the right type.
  std::string text;
  JsonFacts facts;
};

// Cuts a worker's bytes into frames. It trusts nothing: a script may have taken the worker over.
class FrameReader {
 public:
  // The most text that a frame of this kind may carry just now; nothing if the kind is out of phase.
  using Permit = std::function<std::optional<std::int64_t>(FrameKind)>;

  // Consumes `bytes` up to the end of one frame. Gives nothing while the frame is incomplete. After an error
  // the reader must not be used again.
  Result<std::optional<Frame>> read(std::string_view& bytes, const Permit& permit);

 private:
  Result<> accept_header(const Permit& permit);
  Result<> check_text();

  std::string header_bytes_;
  std::optional<FrameHeader> header_;
  Frame frame_;
  JsonScanner scanner_;
};

}  // namespace sandboxd
