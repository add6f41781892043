#include "supervisor/transports/buffer_account.h"

#include <algorithm>

namespace sandboxd {

BufferAccount::Entry::Entry(BufferAccount& account, Transport transport, const Caller& caller,
                            std::function<void(std::string_view)> shed)
    : account_(account), transport_(transport), caller_(caller), shed_(std::move(shed)) {}

void BufferAccount::Entry::set(std::size_t bytes) {
  const auto now = static_cast<std::int64_t>(bytes);
  if (now == bytes_) return;
  Book& book = account_.books_[std::to_underlying(transport_)];
  if (bytes_ == 0) book.entries.insert(this);
  if (now == 0) book.entries.erase(this);
  book.bytes += now - std::exchange(bytes_, now);
  // On the next turn, since this may be the connection that has to go.
  if (book.bytes > book.limit && !account_.shedding_.is_set()) account_.shedding_.set(Clock::duration());
}

BufferAccount::BufferAccount(const Context& context)
    : log_(context.log),
      books_{{{"socket.max_buffered", "connection", context.config.socket.max_buffered_bytes},
              {"http.max_buffered", "HTTP connection", context.config.http.max_buffered_bytes}}},
      shedding_(context.loop, [this] { shed(); }) {}

void BufferAccount::shed() {
  for (Book& book : books_) {
    while (book.bytes > book.limit) {
      const Entry& largest = *std::ranges::max(book.entries, {}, &Entry::bytes_);
      log_.warning(text("closed the {} that held the most, as {} was passed", book.noun, book.key),
                   {largest.caller_.log_field(), {"bytes", largest.bytes_}});
      largest.shed_(text("The daemon holds more than {}, which is {}.", book.key, format_size(book.limit)));
    }
  }
}

}  // namespace sandboxd
