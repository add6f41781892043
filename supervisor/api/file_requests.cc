#include "supervisor/api/file_requests.h"

namespace sandboxd {
namespace {

// What a waiting request takes beside its text, generously.
constexpr std::int64_t kBookkeepingBytes = 2 * kKiB;

}  // namespace

void FileRequests::submit(Request request) {
  request.bytes += kBookkeepingBytes;
  std::int64_t& held = held_bytes_[request.call.caller().name];
  if (held > 0 && held + request.bytes > config_.pool.queue_bytes) {
    return request.call.fail(
        {ErrorCode::QueueFull, text("This user's file requests that wait for the disk would pass {} "
                                    "(pool.queue_size). Wait for their answers.",
                                    format_size(config_.pool.queue_bytes))});
  }
  held += request.bytes;
  const Sender sender = request.call.peer();
  lines_[sender].waiting.push_back(std::move(request));
  advance(sender);
}

void FileRequests::advance(const Sender& sender) {
  Line& line = lines_[sender];
  const auto peer = sender.lock();
  for (; !line.waiting.empty(); line.waiting.pop_front()) {
    Request& next = line.waiting.front();
    if (next.has_large_answer) {
      if (line.is_held_up) return;
      if (!peer || !peer->is_open() || !next.call.id()) {
        refund(next.call.caller().name, next.bytes);
        continue;
      }
      line.is_held_up = true;
      if (peer->is_congested()) return peer->after_congestion([this, sender] { release(sender); });
    }
    start(sender, std::move(next));
  }
  if (!line.is_held_up) lines_.erase(sender);
}

void FileRequests::release(const Sender& sender) {
  lines_[sender].is_held_up = false;
  advance(sender);
}

void FileRequests::start(const Sender& sender, Request request) {
  request.workspace->run(std::move(request.work),
                         [this, sender, user = request.call.caller().name, bytes = request.bytes,
                          holds_line_up = request.has_large_answer, answer = std::move(request.answer)](
                             FileResult<std::string> result, const DiskCost&) {
                           refund(user, bytes);
                           answer(std::move(result));
                           if (holds_line_up) release(sender);
                         });
}

void FileRequests::refund(const std::string& user, std::int64_t bytes) {
  held_bytes_[user] -= bytes;
  if (held_bytes_[user] == 0) held_bytes_.erase(user);
}

}  // namespace sandboxd
