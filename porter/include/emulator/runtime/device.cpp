// The one device. Both dialects report the same sizes, so that a program and its port do the same work.
#include <stdio.h>
#include <string.h>

#include <algorithm>

#include "state.h"

using namespace porter_runtime;

namespace {

using Properties = PORTER_PICK(cudaDeviceProp, hipDeviceProp_t);
using Limit = PORTER_PICK(cudaLimit, hipLimit_t);
using CachePreference = PORTER_PICK(cudaFuncCache, hipFuncCache_t);

struct Preferences {
    unsigned flags = 0;
    CachePreference cache = PORTER_API(FuncCachePreferNone);
    size_t limits[7] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
};

bool is_known(Limit limit) { return unsigned(limit) <= PORTER_PICK(6, 2); }

// A value that describes the device and sizes nothing. The checker learns where such values are printed by
// probing: a second run in which they all differ.
template <class T> T described(T usual, T when_probing) {
    return porter_engine::settings().probing ? when_probing : usual;
}

template <size_t count> void assign(int (&field)[count], const int (&values)[count]) {
    std::copy_n(values, count, field);
}

void describe(Properties& device) {
    strcpy(
        device.name,
        described(PORTER_PICK("porter CUDA device", "porter HIP device"), "a probed device"));
    memset(device.uuid.bytes, described(0x11, 0x22), sizeof device.uuid.bytes);
    device.warpSize = porter_engine::settings().wave_size;
    bool wide = device.warpSize == 64;
    device.major = !is_hip ? described(8, 7) : wide ? described(9, 11) : described(10, 12);
    device.minor = !is_hip ? described(0, 5) : wide ? described(0, 2) : described(3, 1);
    device.clockRate = described(1410000, 1733000);
    device.memoryClockRate = described(1215000, 877000);
    device.memoryBusWidth = described(5120, 4096);
    device.pciDomainID = described(0, 1);
    device.pciBusID = described(7, 59);
    device.pciDeviceID = described(0, 2);
#ifdef PORTER_DIALECT_HIP
    strcpy(device.gcnArchName, wide ? described("gfx90a", "gfx942") : described("gfx1030", "gfx1201"));
    device.gcnArch = wide ? described(910, 942) : described(1030, 1201);
    device.clockInstructionRate = device.clockRate;
    device.asicRevision = described(1, 2);
#endif
}

// An A100, but with few multiprocessors, since programs size their grids by them, and with no more shared
// memory than AMD's devices have.
void set_sizes(Properties& device) {
    device.multiProcessorCount = 4;
    device.maxThreadsPerBlock = 1024;
    assign(device.maxThreadsDim, {1024, 1024, 64});
    assign(device.maxGridSize, {INT32_MAX, 65535, 65535});
    device.maxThreadsPerMultiProcessor = 2048;
    device.maxBlocksPerMultiProcessor = 32;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.totalGlobalMem = porter_engine::device_capacity;
    device.totalConstMem = 64 << 10;
    device.memPitch = INT32_MAX;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor = 64 << 10;
    device.l2CacheSize = 40 << 20;
    device.persistingL2CacheMaxSize = 30 << 20;
    device.accessPolicyMaxWindowSize = 134213632;
}

void set_image_sizes(Properties& device) {
    device.textureAlignment = device.surfaceAlignment = 512;
    device.texturePitchAlignment = 32;
    device.maxTexture1D = 131072;
    device.maxTexture1DLinear = 1 << 28;
    device.maxTexture1DMipmap = device.maxTextureCubemap = 32768;
    device.maxSurface1D = device.maxSurfaceCubemap = 32768;
    assign(device.maxTexture2DLinear, {131072, 65000, 2097120});
    assign(device.maxTexture3DAlt, {8192, 8192, 32768});
    for (auto* field : {&device.maxTexture2D, &device.maxSurface2D}) assign(*field, {131072, 65536});
    for (auto* field : {&device.maxTexture3D, &device.maxSurface3D}) assign(*field, {16384, 16384, 16384});
    for (auto* field : {&device.maxTexture2DMipmap, &device.maxTexture2DGather})
        assign(*field, {32768, 32768});
    for (auto* field : {&device.maxTexture1DLayered, &device.maxSurface1DLayered})
        assign(*field, {32768, 2048});
    for (auto* field : {&device.maxTexture2DLayered, &device.maxSurface2DLayered})
        assign(*field, {32768, 32768, 2048});
    for (auto* field : {&device.maxTextureCubemapLayered, &device.maxSurfaceCubemapLayered})
        assign(*field, {32768, 2046});
}

void set_features(Properties& device) {
    device.deviceOverlap = device.concurrentKernels = device.streamPrioritiesSupported = 1;
    device.globalL1CacheSupported = device.localL1CacheSupported = device.computePreemptionSupported = 1;
    device.canMapHostMemory = device.unifiedAddressing = device.canUseHostPointerForRegisteredMem = 1;
    device.managedMemory = device.concurrentManagedAccess = device.memoryPoolsSupported = 1;
    device.hostRegisterSupported = device.cooperativeLaunch = 1;
    device.asyncEngineCount = device.singleToDoublePrecisionPerfRatio = 2;
#ifdef PORTER_DIALECT_HIP
    device.maxSharedMemoryPerMultiProcessor = device.sharedMemPerMultiprocessor;
    memset(&device.arch, 0xFF, sizeof device.arch);
    device.arch.hasDynamicParallelism = 0;
#endif
}

// HIP's major version never varies, because it tells a program how errors are kept.
int version() {
    if (!is_hip) return described(12040, 13010);
    return is_rocm6() ? described(60342134, 60443482) : described(70051831, 70125424);
}

}  // namespace

const Properties& porter_runtime::properties() {
    static const Properties device = [] {
        Properties made = {};
        describe(made);
        set_sizes(made);
        set_image_sizes(made);
        set_features(made);
        return made;
    }();
    return device;
}

Error PORTER_API(GetDeviceCount)(int* count) { return report(give(count, 1)); }
Error PORTER_API(GetDevice)(int* device) { return report(give(device, 0)); }
Error PORTER_API(SetDevice)(int device) { return report(device ? invalid_device : success); }
Error PORTER_API(DriverGetVersion)(int* number) { return report(give(number, version())); }
Error PORTER_API(RuntimeGetVersion)(int* number) { return report(give(number, version())); }

Error PORTER_API(ChooseDevice)(int* device, const Properties* wanted) {
    return report(wanted ? give(device, 0) : invalid_value);
}

Error PORTER_API(GetDeviceProperties)(Properties* output, int device) {
    return report(device ? invalid_device : give(output, properties()));
}

Error PORTER_API(DeviceGetAttribute)(
    int* output, PORTER_PICK(cudaDeviceAttr, hipDeviceAttribute_t) attribute, int ordinal) {
    if (ordinal) return report(invalid_device);
    const Properties& device = properties();
    switch (attribute) {
#define PORTER_ATTRIBUTE(name, number, value) \
    case name:                                \
        return report(give(output, std::min<size_t>(value, INT32_MAX)));
#ifdef PORTER_DIALECT_HIP
#include "hip_attributes.h"
#else
#include "cuda_attributes.h"
#endif
#undef PORTER_ATTRIBUTE
    }
    return report(invalid_value);
}

Error PORTER_API(DeviceGetPCIBusId)(char* text, int capacity, int ordinal) {
    if (ordinal) return report(invalid_device);
    if (!text || capacity <= 0) return report(invalid_value);
    const Properties& device = properties();
    snprintf(text, capacity, "%04x:%02x:%02x.0", device.pciDomainID, device.pciBusID, device.pciDeviceID);
    return report(success);
}

Error PORTER_API(DeviceGetByPCIBusId)(int* ordinal, const char* text) {
    unsigned domain, bus, slot;
    if (!text || sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) return report(invalid_value);
    const Properties& device = properties();
    bool same =
        int(domain) == device.pciDomainID && int(bus) == device.pciBusID && int(slot) == device.pciDeviceID;
    return report(same ? give(ordinal, 0) : invalid_device);
}

Error PORTER_API(SetValidDevices)(int* devices, int count) {
    if (count < 0 || (count && !devices)) return report(invalid_value);
    return report(std::count(devices, devices + count, 0) == count ? success : invalid_device);
}

Error PORTER_API(DeviceReset)() {
    return call([] {
        reset_memory();
        reset_streams();
        reset_kernels();
        the<Preferences>() = {};
        return success;
    });
}

Error PORTER_API(SetDeviceFlags)(unsigned flags) {
    return call([&] { return flags > 0xFF ? invalid_value : give(&the<Preferences>().flags, flags); });
}

Error PORTER_API(GetDeviceFlags)(unsigned* flags) {
    return call([&] { return give(flags, the<Preferences>().flags); });
}

Error PORTER_API(DeviceSetLimit)(Limit limit, size_t value) {
    return call([&] {
        return is_known(limit) ? give(&the<Preferences>().limits[limit], value)
                               : PORTER_API(ErrorUnsupportedLimit);
    });
}

Error PORTER_API(DeviceGetLimit)(size_t* value, Limit limit) {
    return call([&] {
        return is_known(limit) ? give(value, the<Preferences>().limits[limit])
                               : PORTER_API(ErrorUnsupportedLimit);
    });
}

Error PORTER_API(DeviceSetCacheConfig)(CachePreference cache) {
    return call([&] { return give(&the<Preferences>().cache, cache); });
}

Error PORTER_API(DeviceGetCacheConfig)(CachePreference* cache) {
    return call([&] { return give(cache, the<Preferences>().cache); });
}

// Both vendors' current devices have banks of a fixed size, and ignore the request.
Error PORTER_API(DeviceSetSharedMemConfig)(PORTER_API(SharedMemConfig)) { return report(success); }

Error PORTER_API(DeviceGetSharedMemConfig)(PORTER_API(SharedMemConfig)* banks) {
    return report(give(banks, PORTER_API(SharedMemBankSizeFourByte)));
}

// A device is not its own peer, and there is no other.
Error PORTER_API(DeviceCanAccessPeer)(int* can, int device, int peer) {
    return report(device || peer ? invalid_device : give(can, 0));
}
Error PORTER_API(DeviceGetP2PAttribute)(int*, PORTER_API(DeviceP2PAttr), int, int) {
    return report(invalid_device);
}
Error PORTER_API(DeviceEnablePeerAccess)(int, unsigned) { return report(invalid_device); }
Error PORTER_API(DeviceDisablePeerAccess)(int peer) {
    return report(peer ? invalid_device : PORTER_API(ErrorPeerAccessNotEnabled));
}

// With no profiler attached, CUDA accepts these and HIP documents that it doesn't support them.
Error PORTER_API(ProfilerStart)() { return report(PORTER_PICK(success, hipErrorNotSupported)); }
Error PORTER_API(ProfilerStop)() { return report(PORTER_PICK(success, hipErrorNotSupported)); }

#ifndef PORTER_DIALECT_HIP
Error cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }
Error cudaCtxResetPersistingL2Cache() { return report(success); }
Error cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
Error cudaThreadExit() { return cudaDeviceReset(); }
Error cudaThreadSetLimit(Limit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
Error cudaThreadGetLimit(size_t* value, Limit limit) { return cudaDeviceGetLimit(value, limit); }
Error cudaThreadSetCacheConfig(CachePreference cache) { return cudaDeviceSetCacheConfig(cache); }
#endif
