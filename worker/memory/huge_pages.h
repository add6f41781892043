#pragma once

#include "worker/memory/address_space.h"

// For a huge page a fork copies one entry in place of 512. None of these can fail: where the host has no
// huge pages, workers are only slower.
namespace sandboxd {

// From its file, each worker would fault V8's code in again, sixteen pages at a time. It costs the template
// about 32 MB, and as much again for DuckDB's where that is loaded.
void put_engine_code_on_huge_pages(const AddressSpace& space);

// For a template that is warm, and must write to its heap no more: that would split a huge page for good. A
// worker's write still copies only the small page that it touches.
void put_heap_on_huge_pages(const AddressSpace& space);

// For a buffer of a job's: filling huge pages takes a quarter of the kernel's time. A small one is left
// alone.
void ask_for_huge_pages(void* buffer, std::size_t bytes);

}  // namespace sandboxd
