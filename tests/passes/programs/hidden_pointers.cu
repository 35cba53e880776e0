// Pointers that pass through integers, unions and untyped memory, which makes their tags integers too.
#include "check.h"

struct Context { int* items; };
union Word { int* pointer; unsigned long long bits; };

__device__ int callback(void* context) { return static_cast<Context*>(context)->items[0]; }

__global__ void run(int* report, int* data) {
    __shared__ int tile[4];
    int own[2] = {50, 60};
    tile[1] = 1;
    tile[2] = 8;
    int* p = data[1] ? own : tile;
    CHECK(*p++ == 50 && p > own && p - own == 1 && (size_t)p - (size_t)own == 4 && (p -= 1) && p != nullptr);

    uintptr_t number = (uintptr_t)tile;
    number += 8;
    Context context{own};
    Word word;
    word.pointer = tile;
    word.bits += 4;
    CHECK(*(int*)number == 8 && callback(&context) == 50 && *word.pointer == 1);

    int** stored = (int**)(data + 64);
    stored[0] = tile;
    stored[1] = data;
    stored[0] += 1;
    data = *stored[0]-- == 1 ? stored[0] : stored[1];
    CHECK(data[2] == 8);
}
