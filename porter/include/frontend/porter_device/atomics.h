// Atomic functions. Each also has a form for the scope of a block, and one for the whole system.
#pragma once

#define PORTER_SCOPES(T, name, ...)         \
    __device__ T name(__VA_ARGS__);         \
    __device__ T name##_block(__VA_ARGS__); \
    __device__ T name##_system(__VA_ARGS__);
#define PORTER_ATOMIC(name, T) PORTER_SCOPES(T, name, T*, T)
#define PORTER_ATOMIC_32(name) PORTER_ATOMIC(name, int) PORTER_ATOMIC(name, unsigned)
#define PORTER_ATOMIC_64(name) PORTER_ATOMIC(name, long long) PORTER_ATOMIC(name, unsigned long long)
#define PORTER_COMPARE_AND_SWAP(T) PORTER_SCOPES(T, atomicCAS, T*, T, T)

PORTER_ATOMIC_32(atomicAdd)
PORTER_ATOMIC(atomicAdd, unsigned long long)
PORTER_ATOMIC(atomicAdd, float)
PORTER_ATOMIC(atomicAdd, double)
PORTER_ATOMIC(atomicAdd, float2)
PORTER_ATOMIC(atomicAdd, float4)
PORTER_ATOMIC_32(atomicSub)
PORTER_ATOMIC_32(atomicExch)
PORTER_ATOMIC(atomicExch, unsigned long long)
PORTER_ATOMIC(atomicExch, float)
PORTER_ATOMIC(atomicInc, unsigned)
PORTER_ATOMIC(atomicDec, unsigned)
PORTER_ATOMIC_32(atomicMin)
PORTER_ATOMIC_64(atomicMin)
PORTER_ATOMIC_32(atomicMax)
PORTER_ATOMIC_64(atomicMax)
PORTER_ATOMIC_32(atomicAnd)
PORTER_ATOMIC_64(atomicAnd)
PORTER_ATOMIC_32(atomicOr)
PORTER_ATOMIC_64(atomicOr)
PORTER_ATOMIC_32(atomicXor)
PORTER_ATOMIC_64(atomicXor)
PORTER_COMPARE_AND_SWAP(int)
PORTER_COMPARE_AND_SWAP(unsigned)
PORTER_COMPARE_AND_SWAP(unsigned long long)
PORTER_COMPARE_AND_SWAP(unsigned short)

__device__ void __threadfence();
__device__ void __threadfence_block();
__device__ void __threadfence_system();
