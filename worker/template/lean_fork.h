#pragma once

#include "policy/os/descriptor.h"

// What a fork and an exit cost follows the number of mappings, and what a new worker costs follows its page
// faults. These trim both. None can fail: where the host does not allow one, workers are only slower.
namespace sandboxd {

// Leaves out of every fork the libraries that only Node.js calls, and the symbol tables of the rest. Does
// nothing unless the program was started with LD_BIND_NOW, since binding a symbol later reads them all.
void leave_unused_mappings_behind();

// Moves V8's code onto huge pages, which a fork shares whole. From a file, each worker would fault it in
// again, sixteen pages at a time. It costs the template about 32 MB.
void put_engine_code_on_huge_pages();

// Does the same for the heap of a template that is warm, so that a fork copies one entry for each 2 MB in
// place of 512. A worker's write still copies only the small page that it touches. `mappings` is this
// process's /proc/self/smaps, opened before confinement.
void put_heap_on_huge_pages(Descriptor mappings);

}  // namespace sandboxd
