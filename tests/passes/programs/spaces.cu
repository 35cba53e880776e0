// Pointers into every address space, wherever they are kept.
#include "check.h"

__constant__ int table[4] = {10, 20, 30, 40};
const char* const __device__ words[] = {"one", "two"};

struct Span {
    int* items;
    int size;
    __device__ int& operator[](int i) const { return items[i]; }
    __device__ Span tail() const { return {items + 1, size - 1}; }
};
struct Node { int value; Node* next; };

__device__ int sum(const int* p, int n) { return p ? p[0] + (n > 1 ? p[1] : 0) : -1; }
__device__ int* advance(int* p, int n) { return p + n; }
__device__ void point(int** out, int* at) { *out = at; }
template <class T> __device__ void exchange(T& a, T& b) { T held = a; a = b; b = held; }
__device__ int length(const Node* node) { int n = 0; for (; node; node = node->next) n += node->value; return n; }

__global__ void run(int* report, int* data) {
    __shared__ int tile[8], other[8], grid[2][4];
    int own[4] = {1, 2, 3, 4};
    for (int i = 0; i < 8; ++i) tile[i] = grid[i / 4][i % 4] = 100 + i, other[i] = 200 + i;
    CHECK(sum(data + 5, 2) == 11 && sum(tile, 2) == 201 && sum(own, 1) == 1 && sum(table, 2) == 30);
    CHECK(sum(nullptr, 1) == -1 && *advance(tile, 2) == 102 && *advance(own, 2) == 3);

    int *front = tile, *back = other, *found = nullptr;
    exchange(front, back);
    point(&found, own + 1);
    int* buffers[2] = {tile, other};
    int(*rows)[4] = grid;
    CHECK(*front == 200 && *back == 100 && *found == 2 && buffers[data[1]][1] == 201 && rows[1][1] == 105);
    CHECK(back + 3 - tile == 3 && front != back && found != nullptr);

    Span shared{tile, 8}, global{data, 8};
    shared.tail()[0] = global.tail().tail()[1];
    CHECK(tile[1] == 3);
    auto add = [&](int i) { return tile[i] + own[i] + data[i]; };
    CHECK(add(2) == 107);

    Node last{1, nullptr}, head{2, &last};
    __shared__ Node nodes[2];
    nodes[0] = {5, &nodes[1]};
    nodes[1] = {6, nullptr};
    CHECK(length(&head) == 3 && length(nodes) == 11);

    int* aligned = (int*)(((uintptr_t)tile + 7) & ~(uintptr_t)3);
    CHECK(*aligned == 3 && words[data[1]][1] == 'w');
}
