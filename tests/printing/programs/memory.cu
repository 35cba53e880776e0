#include "expect.h"

// Where the compiler of the port put a member.
#define OFFSET(object, member) ((char*)&(object).member - (char*)&(object))
#define STRIDE(array) ((char*)&(array)[1] - (char*)&(array)[0])

struct Marker { char tag; float3 at; bool seen; double4 wide; };
struct alignas(32) Aligned { char first; alignas(16) short second; };
struct __attribute__((packed)) Packed { char tag; int value; float2 pair; };
#pragma pack(push, 2)
struct Halved { char tag; long long value; char last; };
#pragma pack(pop)
struct Empty {};
struct Holder { Empty none; int value; Empty other; };
union Either { char bytes[5]; int whole; };
struct Link { Link* next; struct Chain* owner; int value; };
struct Chain { Link first; };
struct Body { float4 position; int2 cell; float mass; };

TEST(layouts) {
    Marker markers[2];
    EXPECT(OFFSET(markers[0], at) == 4 && OFFSET(markers[0], seen) == 16 && OFFSET(markers[0], wide) == 32);
    Aligned aligned[2] = {{1, 2}};
    EXPECT(STRIDE(markers) == 64 && STRIDE(aligned) == 32 && OFFSET(aligned[0], second) == 16);
    EXPECT(aligned[0].second == 2 * one && aligned[one].first == 0);
    Packed packed[2] = {{1, 2}, {3, 4}};
    EXPECT(OFFSET(packed[0], value) == 1 && packed[one].value == 4 && STRIDE(packed) == sizeof(Packed));
    Halved halved[2] = {{1, 2, 3}, {4, 5, 6}};
    EXPECT(STRIDE(halved) == 12 && OFFSET(halved[0], last) == 10 && halved[one].value == 5 && halved[one].last == 6);
    Holder holders[2] = {{{}, 7}, {{}, 8}};
    EXPECT(STRIDE(holders) == 12 && OFFSET(holders[0], value) == 4 && holders[one].value == 8);
    Either either[2] = {};
    EXPECT(STRIDE(either) == 8 && either[one].whole == 0);
    Chain chain = {{nullptr, nullptr, one}};
    EXPECT(chain.first.value == 1 && !chain.first.next && !chain.first.owner);
}

__device__ void bump(float& value) { value += 1; }
__device__ float mass_of(Body body) { return body.mass + body.position.w; }

TEST(vectors) {
    float4 v = {1.0f * one, 2};
    bump(v.z);
    EXPECT(v.x == 1 && v.y == 2 && v.z == 1 && v.w == 0 && (&v.x)[one] == 2);
    Body bodies[2] = {};
    bodies[one].cell.y++;
    EXPECT(bodies[0].position.w == 0 && bodies[1].cell.y == 1 && mass_of(Body()) == 0 && STRIDE(bodies) == 32);
    __shared__ uchar4 colours[2];
    colours[one] = make_uchar4(250, 2, 3, 4);
    colours[one].x += 10;
    EXPECT(colours[1].x == 4 && colours[1].w == 4 && (one ? make_int2(1, 2) : make_int2(3, 4)).y == 2);
}

__device__ __noinline__ int overwritten(int* whole, float* real) {
    *whole = 1;
    *real = 2.0f;
    return *whole;
}

struct View { short* halves; };
struct Pair { int low, high; };

TEST(punning) {
    float value = one;
    EXPECT(*(int*)&value == 0x3f800000);
    *(unsigned*)&value += 1 << 23;
    EXPECT(value == 2);
    __shared__ int words[4];
    EXPECT(overwritten(words + one, (float*)words + one * one) == 0x40000000);
    __shared__ long long wide[2];
    View view = {(short*)wide};
    wide[one] = 0;
    view.halves[3 * one + 1] = 5;
    EXPECT(wide[one] == 5);
    ((Pair*)wide)[one * one].high = 1;
    EXPECT(wide[one] == 0x100000005);
}
