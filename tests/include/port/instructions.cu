#include "operands.h"

__device__ void documented(Slot* slots, int thread) {
    unsigned r, high;
    int s;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(r));
    EXPECT(r, thread % 32);
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r));
    EXPECT(r, (1u << thread % 32) - 1);
    asm("mov.u32 %0, %%tid.y;" : "=r"(r));
    EXPECT(r, thread / 24);
    asm("bfe.s32 %0, %1, 28, 8;" : "=r"(s) : "r"(0x90000000));
    EXPECT(s, -7);
    asm("prmt.b32 %0, %1, %2, 0x8403;" : "=r"(r) : "r"(0x11223380), "r"(0x55));
    EXPECT(r, 0xff558011);
    asm("lop3.b32 %0, %1, %2, %3, %4;"
        : "=r"(r) : "r"(0xf0), "r"(0xcc), "r"(0xaa), "n"((0xf0 & 0xcc) | 0xaa));
    EXPECT(r, 0xea);
    r = 0xffffffff, high = 1;
    asm("add.cc.u32 %0, %0, %2;\n\t"  // the carry goes on
        "addc.u32 %1, %1, 0;" : "+r"(r), "+r"(high) : "r"(2));
    EXPECT(high * 10 + r, 21);
    asm("mov.b32 %0, %2; mov.b32 %1, %3;" : "=r"(r), "=r"(high) : "r"(7), "r"(r));
    EXPECT(high * 10 + r, 17);
    int calls = 0;
    asm("add.s32 %0, %1, %1;" : "=r"(s) : "r"(++calls));
    EXPECT(s * 10 + calls, 21);
    float kept = 2;
    asm volatile("" : "+f"(kept));
    EXPECT(kept, 2);
}

__device__ void integers(Slot* slots, uint64_t seed) {
    const unsigned a = any_integer(seed), b = any_integer(seed + 1), c = any_integer(seed + 2);
    const unsigned long long wide = any_integer(seed + 3);
    unsigned r, q;
    unsigned long long w;
    asm("popc.b32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("clz.b32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("brev.b32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("bfind.s32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("not.b32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("abs.s32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("neg.s32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("cvt.sat.s8.s32 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("cvt.s32.s16 %0, %1;" : "=r"(r) : "r"(a)); SHOW(r);
    asm("shl.b32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("shr.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("shr.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("add.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("sub.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("mul.hi.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("mul24.lo.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("min.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("max.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("xor.b32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("bfe.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("shf.r.clamp.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("mad.lo.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("mad.hi.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("dp4a.u32.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("dp2a.hi.s32.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("bfi.b32 %0, %1, %2, %3, %2;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); SHOW(r);
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(w) : "r"(a), "r"(b), "l"(wide)); SHOW(w);
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(w) : "r"(a), "r"(b)); SHOW(w);
    asm("mul.hi.s64 %0, %1, %1;" : "=l"(w) : "l"(wide)); SHOW(w);
    asm("bfe.s64 %0, %1, %2, %3;" : "=l"(w) : "l"(wide), "r"(b), "r"(c)); SHOW(w);
    asm("bfind.u64 %0, %1;" : "=r"(r) : "l"(wide)); SHOW(r);
    asm("cvt.s64.s32 %0, %1;" : "=l"(w) : "r"(a)); SHOW(w);
    asm("mov.b64 %0, {%1, %2};" : "=l"(w) : "r"(a), "r"(b)); SHOW(w);
    asm("mov.b64 {%0, %1}, %2;" : "=r"(r), "=r"(q) : "l"(wide)); SHOW(r * 3 + q);
    asm("sub.cc.u32 %0, %2, %3; subc.u32 %1, %4, 0;"
        : "=r"(r), "=r"(q) : "r"(a), "r"(b), "r"(c)); SHOW(r * 3 + q);
    asm("mad.lo.cc.u32 %0, %2, %3, %4; madc.hi.u32 %1, %2, %3, 0;"
        : "=r"(r), "=r"(q) : "r"(a), "r"(b), "r"(c));
    SHOW(r * 3 + q);
    asm("{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.b32 %0, %1, 5, p; }"
        : "=r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("{ .reg .pred p; setp.ge.u32 p, %1, %2; @!p add.u32 %0, %0, 1; }"
        : "+r"(r) : "r"(a), "r"(b)); SHOW(r);
    asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mul.hi.s16 l, l, h; mov.b32 %0, {h, l}; }" : "=r"(r) : "r"(a));
    SHOW(r);
}

__device__ void reals(Slot* slots, uint64_t seed) {
    const float x = any_real<float>(seed), y = any_real<float>(seed + 1), z = any_real<float>(seed + 2);
    float f;
    int s;
    unsigned short h;
    asm("abs.f32 %0, %1;" : "=f"(f) : "f"(x)); SHOW(f);
    asm("sqrt.rp.f32 %0, %1;" : "=f"(f) : "f"(x)); SHOW(f);
    asm("rcp.rn.f32 %0, %1;" : "=f"(f) : "f"(x)); SHOW(f);
    asm("cvt.rmi.f32.f32 %0, %1;" : "=f"(f) : "f"(x)); SHOW(f);
    asm("cvt.sat.f32.f32 %0, %1;" : "=f"(f) : "f"(x)); SHOW(f);
    asm("add.rz.f32 %0, %1, %2;" : "=f"(f) : "f"(x), "f"(y)); SHOW(f);
    asm("mul.ftz.f32 %0, %1, %2;" : "=f"(f) : "f"(x), "f"(y)); SHOW(f);
    asm("sub.rm.sat.f32 %0, %1, %2;" : "=f"(f) : "f"(x), "f"(y)); SHOW(f);
    asm("div.rp.f32 %0, %1, %2;" : "=f"(f) : "f"(x), "f"(y)); SHOW(f);
    asm("copysign.f32 %0, %1, %2;" : "=f"(f) : "f"(x), "f"(y)); SHOW(f);
    asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(f) : "f"(x), "f"(y), "f"(z)); SHOW(f);
    asm("fma.rm.f32 %0, %1, %2, %3;" : "=f"(f) : "f"(x), "f"(y), "f"(z)); SHOW(f);
    asm("cvt.rni.s32.f32 %0, %1;" : "=r"(s) : "f"(x)); SHOW(s);
    asm("cvt.rpi.sat.u8.f32 %0, %1;" : "=r"(s) : "f"(x)); SHOW(s);
    asm("cvt.rz.f32.s32 %0, %1;" : "=f"(f) : "r"(int(scramble(seed)))); SHOW(f);
    asm("cvt.rz.f16.f32 %0, %1;" : "=h"(h) : "f"(x));
    asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h)); SHOW(f);
    asm("{ .reg .pred p; setp.ltu.f32 p, %1, %2; selp.s32 %0, -1, 1, p; }"
        : "=r"(s) : "f"(x), "f"(y)); SHOW(s);
    asm("mov.b32 %0, %1;" : "=r"(s) : "f"(1.0f)); EXPECT(s, 0x3f800000);
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(f) : "f"(3.0f)); EXPECT(fabsf(f - 8) < 1e-5f, true);
    asm("rsqrt.approx.f32 %0, %1;" : "=f"(f) : "f"(4.0f)); EXPECT(fabsf(f - 0.5f) < 1e-6f, true);
}

__device__ float4 rows[thread_count];
__device__ unsigned arrivals;

__device__ void together(Slot* slots, int thread) {
    float x, y;
    unsigned r, sum = thread;
    asm volatile("st.global.cs.v4.f32 [%0], {%1, %1, %2, %2};"
        :: "l"(rows + thread), "f"(1.0f), "f"(1.0f * thread));
    asm volatile("red.global.add.u32 [%0], 2;" :: "l"(&arrivals) : "memory");
    asm volatile("membar.gl;" ::: "memory");
    asm volatile("bar.sync 0;" ::: "memory");
    asm("ld.global.nc.v2.f32 {%0, %1}, [%2+8];" : "=f"(x), "=f"(y) : "l"(&rows[thread ^ 1]));
    EXPECT(x + y, 2 * (thread ^ 1));
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(r) : "l"(&arrivals) : "memory");
    EXPECT(r, 2 * thread_count);
    for (int step = 1; step < 32; step *= 2)
        asm volatile("{ .reg .u32 t; .reg .pred p; shfl.sync.up.b32 t|p, %0, %1, 0, -1; "
                     "@p add.u32 %0, t, %0; }"
                     : "+r"(sum) : "r"(step));
    EXPECT(sum, (thread % 32 + 1) * (2 * thread - thread % 32) / 2);
    asm volatile("shfl.sync.down.b32 %0, %1, 3, 0x181f, 0xffffffff;" : "=r"(r) : "r"(thread));
    EXPECT(r, thread % 8 < 5 ? thread + 3 : thread);
    asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, 0xffffffff;" : "=f"(x) : "f"(0.5f * thread));
    EXPECT(x, 0.5f * (thread ^ 1));
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 33; vote.sync.ballot.b32 %0, p, -1; }"
        : "=r"(r) : "r"(thread));
    EXPECT(r, thread / 32 == 1 ? 2 : 0);
}

__device__ void probe(Slot* slots, int thread) {
    documented(slots, thread);
    together(slots, thread);
    for (int round = 0; round < 50; ++round) {
        integers(slots, (round * thread_count + thread) * 4);
        reals(slots, (round * thread_count + thread) * 4);
    }
}
