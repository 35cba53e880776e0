// The order of evaluation that C++17 fixes.
#include "check.h"

struct Pair { int first, second; };
struct Box {
    int value, note;
    __device__ void add(const int& more) { value += more; note = &more != nullptr; }
    __device__ Box& operator=(const Box& other) { value = other.value + 1; return *this; }
};
__device__ int next(int& n) { return n++; }
__device__ Pair next_pair(int& n) { return {next(n), next(n)}; }
__device__ int sink(const int& a, int* p) { return *p = a; }

__global__ void run(int* report, int* data) {
    int i = data[1], items[4] = {};
    items[i] = i++;
    CHECK(items[2] == 1 && items[1] == 0);
    i = i++ + 5;
    CHECK(i == 7);
    int n = 0;
    items[next(n)] = next(n) + 50;
    CHECK(items[1] == 50);
    n += next(n);
    CHECK(n == 5 && (n << next(n)) == 160);
    Pair pairs[4] = {};
    n = 0;
    pairs[next(n)] = next_pair(n);
    CHECK(pairs[2].first == 0 && pairs[2].second == 1);
    int listed[3] = {i++, i++, i};
    CHECK(listed[0] == 7 && listed[1] == 8 && listed[2] == 9);
    int* p = data;
    CHECK(p[*p++ + 2] == 2);
    Box boxes[3] = {{10}, {20}, {30}};
    n = 0;
    boxes[next(n)] = boxes[next(n)];
    CHECK(boxes[1].value == 11 && boxes[0].value == 10);
    n = 0;
    CHECK((data[0] && sink(next(n), &i)) == 0 && n == 0);
    int grid[3][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}, row = 1, a = 3, b = 5;
    a ^= b ^= a ^= b;
    CHECK(a == 5 && b == 3);
#ifdef __clang__  // GCC 12 evaluates the subscripts of an array in another order
    CHECK(grid[row][row++] == 4);
#endif
    row = 2;
    boxes[row].add(row--);
    CHECK(boxes[2].value == 32);
    CHECK((++n, sink(n + 1, &i)) == 2);
}
