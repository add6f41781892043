#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ipc/json/scanner.h"
#include "supervisor/model/request.h"

namespace sandboxd {

// A member of an object that a client sent.
struct Member {
  std::string name;
  JsonText value;
};

using Members = std::vector<Member>;

// Null if there is none. Of two with one name the last counts, as in JSON.parse.
const JsonText* find_member(const Members& members, std::string_view name);

// One JSON text from a client, checked as it arrived.
struct Document {
  SharedText text;
  // Why it is not JSON. The members are then those that came before the fault.
  std::optional<std::string> fault;
  bool is_too_long = false;
  bool has_too_many_members = false;
  // Of the outermost object, and of its `params` or `error`.
  Members members;
  Members inner_members;
};

// Gathers a Document from slices, checking each as it comes, so that a large one never stalls the loop.
class DocumentBuilder {
 public:
  // False, with only a little more taken, if the text would pass `limit`.
  bool append(std::string_view bytes, std::int64_t limit);
  std::size_t size() const { return text_.size(); }

  // Leaves the builder empty.
  Document finish();

 private:
  std::string text_;
  JsonScanner scanner_;
  bool has_begun_ = false;
  bool is_too_long_ = false;
};

}  // namespace sandboxd
