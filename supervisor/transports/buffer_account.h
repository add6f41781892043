#pragma once

#include <array>
#include <unordered_set>
#include <utility>

#include "supervisor/io/events.h"
#include "supervisor/model/caller.h"
#include "supervisor/model/context.h"

namespace sandboxd {

enum class Transport : std::uint8_t { Socket, Http };

// Counts the unfinished requests and unread answers of every connection. Past a transport's `max_buffered`,
// its connection that holds the most has to let go.
class BufferAccount {
 public:
  // One connection's part of it.
  class Entry {
   public:
    // `shed` must bring the entry to zero, or near it. It is given a sentence for the peer.
    Entry(BufferAccount& account, Transport transport, const Caller& caller,
          std::function<void(std::string_view)> shed);
    Entry(const Entry&) = delete;
    ~Entry() { set(0); }

    void set(std::size_t bytes);

   private:
    friend BufferAccount;

    BufferAccount& account_;
    Transport transport_;
    const Caller& caller_;
    std::function<void(std::string_view)> shed_;
    std::int64_t bytes_ = 0;
  };

  explicit BufferAccount(const Context& context);

  std::int64_t bytes(Transport transport) const { return books_[std::to_underlying(transport)].bytes; }

 private:
  struct Book {
    std::string_view key;
    std::string_view noun;
    const std::int64_t& limit;
    std::int64_t bytes = 0;
    // Those that hold something.
    std::unordered_set<Entry*> entries;
  };

  void shed();

  Logger& log_;
  std::array<Book, 2> books_;
  Timer shedding_;
};

}  // namespace sandboxd
