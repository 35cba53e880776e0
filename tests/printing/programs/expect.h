// Each kernel checks itself, and reports the line of its last failure. `one` keeps compilers from folding.
#define EXPECT(...) if (!(__VA_ARGS__)) *failed = __LINE__
#define TEST(name) __global__ void name(int* failed, int one)
