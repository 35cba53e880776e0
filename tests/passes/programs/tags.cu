// Pointers whose address space is only known at run time.
#include "check.h"

__constant__ int table[4] = {10, 20, 30, 40};

struct Span { int* items; int size; };
struct Cell { char tag; int values[3]; };

__device__ int* choose(int which, int* a, int* b, int* c) { return which == 0 ? a : which == 1 ? b : c; }
__device__ void bump(int& v) { v += 1000; }

__global__ void run(int* report, int* data) {
    __shared__ int tile[8];
    __shared__ Cell cells[2];
    int own[8];
    for (int i = 0; i < 8; ++i) tile[i] = own[i] = data[16 + i] = i;
    for (int which = data[0]; which < 3; ++which) {
        int* p = choose(which, data + 16, tile, own);
        int* start = p;
        *p++ = 50;
        p[1] += 5;
        (*++p)++;
        p -= 1;
        bump(p[2]);
        if (which < 2) atomicAdd(p + 3, 10);
        CHECK(p - start == 1 && p > start && p[-1] == 50 && 1 [p] == 8 && *(2 + p) == 1003);
        CHECK((start == tile) == (which == 1) && (start != own) == (which != 2) && p && p != nullptr);
        CHECK(((unsigned char*)p)[0] == 1 && start <= p && !(start >= p));
        int copied[2];
        memcpy(copied, p, sizeof copied);
        CHECK(copied[1] == 8);
    }
    CHECK(data[16] == 50 && tile[2] == 8 && own[3] == 1003 && tile[4] == 14 && data[20] == 14);

    const int* read_only = data[1] ? table : tile;
    int* nothing = data[0] ? tile : nullptr;
    int* maybe = data[1] ? nothing : data;
    CHECK(read_only[2] == 30 && !maybe);

    Cell mine[2] = {};
    Cell* cell = data[1] ? cells : mine;
    cell[1] = Cell{'a', {1, 2, 3}};
    cell[1].values[2] *= 4;
    int* values = cell[1].values;
    CHECK(cells[1].values[2] == 12 && values[1] == 2 && (cell + 1)->tag == 'a');

    Span shared{tile, 8}, global{data, 8};
    Span either = data[1] ? shared : global;
    int* several[3] = {data, tile, own};
    CHECK(either.items[2] == 8 && several[data[2]][3] == 1003 && several[data[0]][3] == 3);
    several[data[1]] += data[2];
    --either.items;
    CHECK(*several[1] == 8 && either.items[3] == 8 && either.size == 8);
}
