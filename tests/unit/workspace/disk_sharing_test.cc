#include <deque>
#include <map>

#include "supervisor/workspace/disk/output_files.h"
#include "supervisor/workspace/disk_cost.h"
#include "supervisor/workspace/disk_queue.h"
#include "tests/unit/workspace/scratch.h"

namespace sandboxd::test {
namespace {

struct EndlessTask : DiskQueue::Entry {
  DiskUser user;
  double turn_ms = 1;
};

// The share of the disk's time that each "caller/tenant" gets, with one turn in use at a time.
std::map<std::string, double> disk_shares(std::deque<EndlessTask> tasks) {
  constexpr double kTotalMs = 20'000;
  DiskQueue queue;
  for (EndlessTask& task : tasks) queue.add(task, task.user);
  std::map<std::string, double> shares;
  for (double spent = 0; spent < kTotalMs;) {
    auto& task = static_cast<EndlessTask&>(*queue.next(true));
    queue.start_turn(task);
    queue.pause(task, task.turn_ms);
    spent += task.turn_ms;
    shares[task.user.caller + '/' + task.user.tenant] += task.turn_ms / kTotalMs;
  }
  return shares;
}

doctest::Approx about_share(double share) {
  return doctest::Approx(share).epsilon(0.01);
}

}  // namespace

TEST_CASE(
    "the disk's time is shared between callers, then tenants, whatever their tasks' number and length") {
  std::deque<EndlessTask> tasks(20, {{}, {"1", "many"}, 10});
  tasks.push_back({{}, {"1", "short"}, 0.5});
  tasks.push_back({{}, {"2", ""}, 1});
  auto shares = disk_shares(tasks);
  CHECK(shares["1/many"] == about_share(0.25));
  CHECK(shares["1/short"] == about_share(0.25));
  CHECK(shares["2/"] == about_share(0.5));
}

TEST_CASE("weights apply to the disk") {
  auto shares = disk_shares({{{}, {"1", "gold", {}, {.weight = 3}}}, {{}, {"1", "plain"}}});
  CHECK(shares["1/gold"] == about_share(0.75));
}

TEST_CASE("time off the core is a task's own only if nobody else can have caused it") {
  using std::chrono::milliseconds;
  const auto work_ms = [](long preemptions, bool is_disk_shared) {
    DiskCost cost;
    add_turn(cost, {}, {Clock::time_point(milliseconds(10)), milliseconds(2), preemptions}, is_disk_shared);
    CHECK(cost.cpu == milliseconds(2));
    return to_milliseconds(cost.work);
  };
  CHECK(work_ms(0, false) == 10);
  CHECK(work_ms(1, false) == 2);
  CHECK(work_ms(0, true) == 2);
}

TEST_CASE("each operation that grows with a file or a folder can be paused at every step") {
  Scratch scratch;
  int steps = 0;
  Folder folder(scratch.make_root(), {}, scratch.ledger, [&](std::int64_t) { ++steps; });
  const auto steps_of = [&](const auto& result) {
    CHECK(code_of(result) == "ok");
    return std::exchange(steps, 0);
  };
  constexpr int kSteps = 8;
  const std::string content(kSteps * kDiskStepBytes, 'x');
  CHECK(steps_of(write_content(folder, "a", content, IfPresent::Replace)) >= kSteps);
  CHECK(steps_of(write_part(folder, "a", content, 1)) >= kSteps);
  CHECK(steps_of(copy_content(folder, "a", "b", IfPresent::Replace)) >= kSteps);
  CHECK(steps_of(read_content(folder, "b", 0, {})) >= kSteps);
  CHECK((scratch.read("b") == 'x' + content));

  for (int file = 0; file < kSteps; ++file) scratch.disk.write(text("in/d/{}", file), "");
  REQUIRE(code_of(make_folder(folder, "e")) == "ok");
  CHECK(steps_of(list_entries(folder, "d")) >= kSteps);
  CHECK(steps_of(list_names(folder, "d")) >= kSteps);
  CHECK(steps_of(collect_output_files(folder, {"d"}, kMiB, [] { return false; })) >= kSteps);
  CHECK(steps_of(move_entry(folder, "d", "e/d")) >= kSteps);
  CHECK(steps_of(remove_entry(folder, "e", Removal::Tree)) >= kSteps);
}

}  // namespace sandboxd::test
