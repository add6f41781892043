#pragma once

// What a fork and an exit cost follows the number of mappings, and what a new worker costs follows its page
// faults. These trim both. Neither can fail: where the host does not allow one, workers are only slower.
namespace sandboxd {

// Leaves out of every fork the libraries that only Node.js calls, and the symbol tables of the rest. Does
// nothing unless the program was started with LD_BIND_NOW, since binding a symbol later reads them all.
void leave_unused_mappings_behind();

// Moves V8's code onto huge pages, which a fork shares whole. From a file, each worker would fault it in
// again, sixteen pages at a time. It costs the template about 32 MB.
void put_engine_code_on_huge_pages();

}  // namespace sandboxd
