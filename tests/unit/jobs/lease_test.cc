#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {
namespace {

struct Holder final : WorkerListener {
  std::optional<std::int64_t> permit(const Frame& /*frame*/) const override { return std::nullopt; }
  void on_frame(Frame /*frame*/) override {}
  void on_broken_protocol(const std::string& /*what*/) override {}
  void on_death(const Death& /*death*/) override {}

  Lease lease;
};

}  // namespace

TEST_CASE("a worker hears from no holder that has dropped, replaced or passed on its lease") {
  const auto first = std::make_shared<FakeWorker>();
  const auto second = std::make_shared<FakeWorker>();
  Holder holder;
  holder.lease = Lease(first);
  holder.lease.listen(holder, WorkerState::Warm);
  holder.lease = Lease(second);
  CHECK(first->is_retired);
  CHECK(first->listener == nullptr);

  holder.lease.listen(holder, WorkerState::Warm);
  {
    const Lease passed = std::move(holder.lease);
    CHECK(second->listener == nullptr);
    CHECK_FALSE(second->is_retired);
  }
  CHECK(second->is_retired);
}

}  // namespace sandboxd::test
