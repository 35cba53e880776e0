#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

#include "expect.h"

#define NEGATIVE -3
#define MASK 0xff00ff00
#define LARGE 5000000000LL
enum Colour : unsigned char { RED, GREEN = 200 };
typedef float Real;

TEST(conversions) {
    unsigned all = -one;
    int minus = -one;
    long long wide = minus;
    EXPECT(all + wide == 4294967294LL);
    EXPECT((unsigned long long)minus + all == 4294967294ULL);
    EXPECT(!(minus < all / 2) && wide < all);
    EXPECT((long long)one << 40 == 1099511627776LL && 1ULL << (one + 39) == 1099511627776ULL);
    EXPECT((float)one / 2 == 0.5f && one / 2 * 1.0f == 0);
    unsigned char byte = 255 * one;
    EXPECT(byte + byte == 510 && (unsigned char)(byte + byte) == 254 && ~byte == -256 && -byte == -255);
    byte >>= 7 + one;
    EXPECT(byte == 0);
    char sign = 200 * one;
    EXPECT(sign == -56 && '\xc8' == sign && 'a' + one == 'b' && '\'' == 39 && '\n' == 10);
    int whole = 7 * one;
    whole *= 0.5f;
    whole += all;
    EXPECT(whole == 2);
    whole = -8;
    whole /= 2u * one;
    EXPECT(whole == 2147483644);
    EXPECT((one ? minus : all) > 0 && (one ? minus : wide) < 0 && (one ? 16777217 : 0.0f) == 16777216.0f);
    EXPECT(min(byte, (unsigned char)3) == 0 && max(minus, 1u) == all);
    Colour colour = one ? GREEN : RED;
    Real half = colour / 400.0f;
    EXPECT(half == 0.5f);
}

__device__ bool truth(bool value) { return value; }

TEST(truths) {
    bool big = 256 * one, fraction = 0.25f * one, wide = (long long)one << 40, pointer = failed;
    EXPECT(big + fraction + wide + pointer == 4);
    EXPECT(truth(512 * one) && truth(0.5f * one) && (int)(bool)(2 * one) == 1);
    float small = 0.125f * one;
    EXPECT((small ? 1 : 2) == 1 && !!small && (small && small) && (small > 0) + (small < 1) == 2);
    big += 1;
    EXPECT(big == 1 && (big & 2) == 0 && -big == -1);
    int* nothing = nullptr;
    EXPECT(!nothing && nothing == 0 && (one ? nullptr : failed) == nullptr);
}

TEST(precedence) {
    int a = 7 * one, b = 3 * one, c = 2 * one;
    EXPECT(a - (b - c) == 6 && a / (b / c) == 7 && a * (b % c) == 7 && - -a == 7 && a - -b == 10);
    EXPECT((a & b == 3) == 1 && (a | b ^ c & 1) == 7 && (a << b + 1) == 112 && (a >> (c >> 1)) == 3);
    EXPECT((a > b > c) == 0 && (a == (b == c)) == 0 && (a || b && !c) && !((a || b) && !c));
    EXPECT(((a ? 0 : b) ? 1 : 2) == 2 && (a, b) == 3 && (a = 5) + 1 == 6 && - --a == -4 && a - NEGATIVE == 7);
    float big = 1e8f * one;
    EXPECT(1.0f + (big - big) == 1.0f);
    int values[3] = {1, 2, 3}, *p = values;
    EXPECT(*p++ == 1 && (*p)++ == 2 && *(p + 1) == 3 && (&values[0])[1] == 3 && a / *p == 1 && 2[values] == 3);
}

TEST(literals) {
    EXPECT(0b1010 * one == 10 && 1'000'000 * one == 1000000 && 017 * one == 15 && LARGE * one > 0);
    EXPECT(MASK * one > 0 && -MASK * one == 0x00ff0100 && 0x7fffffffu + one > 0 && 4294967295 + one > 0);
    EXPECT(INT_MIN + one < 0 && INT_MIN / (2u * one) == 1073741824u && LLONG_MIN + one == -LLONG_MAX);
    EXPECT(UINT64_MAX + one == 0 && sizeof(long long) * one == 8 && sizeof(int) - 5 * one > 0);
    EXPECT(0x1.8p1f * one == 3 && 1e-45f > 0 && .5f * one == 5e-1f && 1.f * one == 1);
    EXPECT(FLT_MAX * one < INFINITY && -INFINITY < -FLT_MAX * one && NAN * one != NAN && 1 / (-0.0f * one) < 0);
    const char* text = "a?\?/\"\\\n\x01" "7\xff";
    EXPECT(text[2 * one] == '?' && text[3] == '/' && text[7] == 1 && text[8] == '7' && text[9] == -1 && !text[10]);
    char copy[6] = "abc";
    EXPECT(copy[2 * one] == 'c' && copy[5] == 0);
}

TEST(doubles) {
    float third = one / 3.0f, tenth = 0.1 * one;
    EXPECT(tenth != 0.1 && tenth == 0.1f && third * 3.0 != 1 && (16777217 * one) * 1.0 == 16777217);
    float sum = 1;
    sum += 0.00000005960464477539063 * one + 1e-15;
    EXPECT(sum > 1 && DBL_MAX * one > FLT_MAX && M_PI * one != (float)M_PI);
}

TEST(coordinates) {
    int before = threadIdx.x - one;
    long long wrapped = threadIdx.x - one, signed_ = threadIdx.x - 1LL;
    float large = threadIdx.x - one;
    EXPECT(before == -1 && wrapped == 4294967295LL && signed_ == -1 && large > 4e9f);
    EXPECT(threadIdx.x - 1 == 0xffffffff && threadIdx.x - 1LL < 0 && threadIdx.x < -one);
    unsigned halved = (threadIdx.x - 2) / 2, shifted = (threadIdx.x - 1) >> 31;
    EXPECT(halved == 2147483647 && shifted == 1 && -blockDim.x == 0xffffffff && ~threadIdx.x == 0xffffffff);
    size_t index = blockIdx.x * blockDim.x + threadIdx.x - 1, total = gridDim.x * blockDim.x << 31 << one;
    EXPECT(index == 0xffffffff && total == 0 && min(threadIdx.x, 5u) == 0);
}

TEST(control) {
    int total = 0;
    for (int i = 0, j = 4 * one; i < j; ++i, --j) total += j - i;
    for (int i = 0, *p = &total, pair[2] = {1, 2}; i < 2; ++i) *p += pair[i];
    EXPECT(total == 9);
    if (one)
        if (!one) total = 0;
        else total = 1;
    switch ((char)(total + 'a')) {
    case 'a':
        total = 10;
    case 'b':
        int twice;
        twice = 2 * total;
        total = twice;
    default:;
    }
    if (total == 2) goto done;
    total = -1;
done:
    int kept = total;
    do {
        if (kept++ < 5) continue;
        break;
    } while (true);
    for (;;) if (++kept > 8) break;
    // A comment that ends in a trigraph ??/
    EXPECT(kept == 9);
}
