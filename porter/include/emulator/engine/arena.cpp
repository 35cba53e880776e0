#include "arena.h"

#include <string.h>
#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "device.h"
#include "internal.h"

namespace porter_engine {
namespace {

constexpr size_t arena_bytes = 4 * device_capacity;
constexpr size_t granule = size_t(2) << 20;  // a multiple of every page size
constexpr int anonymous = MAP_PRIVATE | MAP_ANON | MAP_NORESERVE;

size_t footprint(size_t bytes) { return round_up(bytes + slack_bytes, 256); }

struct Arena {
    char* base = static_cast<char*>(mmap((void*)0x200000000000, arena_bytes, PROT_NONE, anonymous, -1, 0));
    size_t usable = 0;
    size_t top = slack_bytes;       // kernels that read just before a buffer get away with it on hardware too
    std::map<size_t, size_t> gaps;  // sizes by offset

    // Maps fresh zero pages, which take no memory until they are written.
    bool map(size_t from, size_t to) {
        if (mmap(base + from, to - from, PROT_READ | PROT_WRITE, anonymous | MAP_FIXED, -1, 0) == MAP_FAILED)
            return false;
#ifdef MADV_HUGEPAGE
        madvise(base + from, to - from, MADV_HUGEPAGE);
#endif
        return true;
    }

    bool extend_to(size_t end) {
        size_t reach = round_up(end, granule) + granule;
        if (reach > arena_bytes || (reach > usable && !map(usable, reach))) return false;
        usable = std::max(usable, reach);
        top = std::max(top, end);
        return true;
    }

    void clear(size_t from, size_t to) {
        size_t first = round_up(from, granule), last = to / granule * granule;
        if (first >= last || !map(first, last)) first = last = to;
        memset(base + from, 0, first - from);
        memset(base + last, 0, to - last);
    }
};

Arena& arena() {
    static Arena& only = *new Arena;
    if (only.base == MAP_FAILED)
        unsupported("64 GB of address space, which this machine refuses (see ulimit -v)");
    return only;
}

}  // namespace

char* take_from_arena(size_t bytes) {
    Arena& from = arena();
    size_t needed = footprint(bytes);
    for (auto [offset, size] : from.gaps) {
        if (size < needed) continue;
        from.gaps.erase(offset);
        if (size > needed) from.gaps[offset + needed] = size - needed;
        return from.base + offset;
    }
    return from.extend_to(from.top + needed) ? from.base + from.top - needed : nullptr;
}

bool is_in_arena(uint64_t address) { return address - uint64_t(arena().base) < arena_bytes; }

bool claim_in_arena(char* block, size_t bytes) {
    if (!is_in_arena(uint64_t(block)) || block < arena().base + slack_bytes || bytes > arena_bytes)
        return false;
    return arena().extend_to(block - arena().base + footprint(bytes));
}

void return_to_arena(char* block, size_t bytes) {
    Arena& to = arena();
    size_t start = block - to.base, end = start + footprint(bytes);
    to.clear(start, end);
    if (auto after = to.gaps.find(end); after != to.gaps.end()) {
        end += after->second;
        to.gaps.erase(after);
    }
    if (auto after = to.gaps.lower_bound(start); after != to.gaps.begin()) {
        auto before = std::prev(after);
        if (before->first + before->second == start) {
            start = before->first;
            to.gaps.erase(before);
        }
    }
    if (end == to.top) {
        to.top = start;
    } else {
        to.gaps[start] = end - start;
    }
}

}  // namespace porter_engine
