#pragma once

#include <cstddef>

// An allocator for native libraries. What it gives counts towards the job's memory as a buffer does. It may
// collect garbage, and it ends the job as MEMORY rather than return null.
namespace sandboxd {

void* allocate_native(std::size_t bytes);
void* reallocate_native(void* memory, std::size_t bytes);
// Null rather than end the job, for a library that can go on without the memory.
void* try_allocate_native(std::size_t bytes);
void* try_reallocate_native(void* memory, std::size_t bytes);
void free_native(void* memory);

}  // namespace sandboxd
