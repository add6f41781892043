#include "supervisor/jobs/job.h"

#include "supervisor/jobs/session.h"

namespace sandboxd {

bool Job::needs_pool() const {
  return !execution && (!session || !session->has_worker(profile()));
}

bool Job::is_next_in_line() const {
  return !session || session->jobs().front() == this;
}

}  // namespace sandboxd
