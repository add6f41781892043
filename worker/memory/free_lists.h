#pragma once

namespace sandboxd {

// A warm template's malloc has holes all over its heap, and a job that filled them would write to a hundred
// more pages, each of which a worker must copy or put back. This takes the holes for good, so that a job's
// allocations lie side by side.
void use_up_free_lists();

}  // namespace sandboxd
