// Stands in for libcudart and libcuda, or for libamdhip64. A launch runs the kernel's twin (twin.h).
//
// As on a GPU, the host can't touch device memory, fresh memory is dirty, a bad access fails all later
// calls, and nothing works once the runtime has shut down. Time passes at a fixed rate, so tests can know it.
#include <dlfcn.h>
#include <elf.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include <map>
#include <string>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define API(name) hip##name
#define HIDDEN(name) __hip##name
#else
#include <cuda_runtime_api.h>
#define API(name) cuda##name
#define HIDDEN(name) __cuda##name
#endif

namespace {

using Error = API(Error_t);
using Stream = API(Stream_t);
using Event = API(Event_t);
using Kind = API(MemcpyKind);

constexpr Error success = API(Success);
constexpr size_t capacity = 16 << 20;
constexpr double bytes_per_millisecond = 1e8, first_launch_milliseconds = 5, launch_milliseconds = 0.25;

char* const memory = static_cast<char*>(mmap(nullptr, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
size_t used;
double now;
Error last_error, lasting_error;
auto& blocks = *new std::map<void*, size_t>;
auto& twins = *new std::map<const void*, void*>;  // of kernels and variables, by the host's address
auto& launched = *new std::map<const void*, bool>;
sigjmp_buf on_fault;

struct Configuration {
    dim3 grid, block;
    size_t shared;
    Stream stream;
} pushed;

void* in_twin(const char* symbol) {
    static void* const twin = [] {
        Dl_info self;
        dladdr(&used, &self);
        return dlopen((std::string(self.dli_fname) + ".twin").c_str(), RTLD_NOW);
    }();
    return dlsym(twin, symbol);
}

Error result(Error error = success) {
    [[maybe_unused]] static const int started = atexit([] { lasting_error = API(ErrorInitializationError); });
    if (time(nullptr) / 1000 == 1700000) abort();  // the tracer's fixed clock must not reach a driver
    if (lasting_error) error = lasting_error;
    if (error) last_error = error;
    return error;
}

struct Access {
    Access() { mprotect(memory, capacity, PROT_READ | PROT_WRITE); }
    ~Access() { mprotect(memory, capacity, PROT_NONE); }
};

Error launch(const void* twin, dim3 grid, dim3 block, void** arguments) {
    if (!twin) return result(API(ErrorInvalidDeviceFunction));
    if (block.x * block.y * block.z > 1024 || !grid.x) return result(API(ErrorInvalidConfiguration));
    const Error error = result();
    Access access;
    auto earlier = signal(SIGSEGV, [](int) { siglongjmp(on_fault, 1); });
    if (sigsetjmp(on_fault, 1)) {
        lasting_error = API(ErrorIllegalAddress);
    } else if (!error) {
        reinterpret_cast<void (*)(const void*, dim3, dim3, void**)>(in_twin("run_grid"))(twin, grid, block,
                                                                                         arguments);
    }
    signal(SIGSEGV, earlier);
    now += launched[twin] ? launch_milliseconds : first_launch_milliseconds;
    launched[twin] = true;
    return error;
}

Error copy(void* to, const void* from, size_t bytes) {
    Access access;
    if (!lasting_error) memmove(to, from, bytes);
    now += bytes / bytes_per_millisecond;
    return result();
}

}  // namespace

extern "C" {

void** HIDDEN(RegisterFatBinary)(void* binary) { return static_cast<void**>(binary); }
void HIDDEN(UnregisterFatBinary)(void**) {}
void HIDDEN(RegisterFunction)(void**, const void* handle, char*, const char* name) {
    twins[handle] = in_twin(name);
}
void HIDDEN(RegisterVar)(void**, void* variable, char*, const char* name) { twins[variable] = in_twin(name); }

Error HIDDEN(PushCallConfiguration)(dim3 grid, dim3 block, size_t shared, Stream stream) {
    pushed = {grid, block, shared, stream};
    return success;
}

Error HIDDEN(PopCallConfiguration)(dim3* grid, dim3* block, size_t* shared, Stream* stream) {
    *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream;
    return success;
}

Error API(LaunchKernel)(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t, Stream) {
    return launch(twins[kernel], grid, block, arguments);
}

Error API(Malloc)(void** pointer, size_t bytes) {
    if (bytes > capacity - used) return result(API(ErrorMemoryAllocation));
    Access access;
    blocks[*pointer = memset(memory + used, 0x5a, bytes)] = bytes;
    used += (bytes + 255) / 256 * 256;
    return result();
}

Error API(MallocManaged)(void** pointer, size_t bytes, unsigned) {
    blocks[*pointer = memset(malloc(bytes), 0x5a, bytes)] = bytes;
    return result();
}

Error API(Free)(void* pointer) {
    return result(!pointer || blocks.erase(pointer) ? success : API(ErrorInvalidValue));
}

Error API(Memset)(void* start, int byte, size_t bytes) {
    Access access;
    memset(start, byte, bytes);
    return result();
}

Error API(Memcpy)(void* to, const void* from, size_t bytes, Kind) { return copy(to, from, bytes); }

Error API(Memcpy2D)(void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t rows,
                    Kind) {
    for (size_t y = 0; y < rows; ++y) copy((char*)to + y * to_pitch, (const char*)from + y * pitch, width);
    return result();
}

Error API(MemcpyToSymbol)(const void* symbol, const void* from, size_t bytes, size_t offset, Kind) {
    return copy(static_cast<char*>(twins[symbol]) + offset, from, bytes);
}

Error API(MemcpyFromSymbol)(void* to, const void* symbol, size_t bytes, size_t offset, Kind) {
    return copy(to, static_cast<char*>(twins[symbol]) + offset, bytes);
}

Error API(GetSymbolAddress)(void** address, const void* symbol) {
    return result((*address = twins[symbol]) ? success : API(ErrorInvalidSymbol));
}

Error API(MemGetInfo)(size_t* free, size_t* total) {
    return *free = capacity - used, *total = capacity, result();
}
Error API(GetDevice)(int* device) { return *device = 0, result(); }
Error API(GetDeviceCount)(int* count) { return *count = 1, result(); }
Error API(SetDevice)(int) { return result(); }
Error API(DeviceSynchronize)() { return result(); }
Error API(PeekAtLastError)() { return last_error; }
Error API(FuncSetAttribute)(const void*, API(FuncAttribute), int) { return result(); }
Error API(GraphLaunch)(API(GraphExec_t), Stream) { return result(API(ErrorInvalidValue)); }

Error API(GetLastError)() {
    const Error error = last_error;
    last_error = lasting_error;
    return error;
}

const char* API(GetErrorString)(Error error) {
    return error == API(ErrorIllegalAddress) ? "an illegal memory access was encountered" : "some error";
}

Error API(EventCreate)(Event* event) { return *event = reinterpret_cast<Event>(new double), result(); }
Error API(EventRecord)(Event event, Stream) { return *reinterpret_cast<double*>(event) = now, result(); }
Error API(EventSynchronize)(Event) { return result(); }

Error API(EventElapsedTime)(float* milliseconds, Event start, Event end) {
    *milliseconds = *reinterpret_cast<double*>(end) - *reinterpret_cast<double*>(start);
    return result();
}

#ifdef __HIP_PLATFORM_AMD__

Error hipRuntimeGetVersion(int* version) { return *version = HIP_VERSION, success; }

Error hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
    *properties = {};
    strcpy(properties->name, "Stand-in for AMD");
    strcpy(properties->gcnArchName, "gfx90a:sramecc+:xnack-");
    return result();
}

#else

void __cudaRegisterFatBinaryEnd(void**) {}
char __cudaInitModule(void**) { return 1; }
Error cudaGetDeviceProperties(cudaDeviceProp* properties, int) { return *properties = {}, result(); }
Error cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, success; }
Error cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, success; }
const char* cudaGetErrorName(Error) { return "cudaError"; }

// A handle is not the kernel's address, as the tracer must know.
Error __cudaGetKernel(void** handle, const void* stub) { return *handle = twins[stub], result(); }

Error __cudaLaunchKernel(void* handle, dim3 grid, dim3 block, void** arguments, size_t, Stream) {
    return launch(handle, grid, block, arguments);
}

Error cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    return *value = attribute == cudaDevAttrComputeCapabilityMajor ? 8 : 0, success;
}

// The driver's API, for finding the GPU and for CuPy's modules.
int cuInit(unsigned) { return getenv("CUDA_VISIBLE_DEVICES") ? cudaErrorNoDevice : 0; }
int cuDriverGetVersion(int* version) { return cudaDriverGetVersion(version); }
int cuDeviceGet(int* device, int) { return *device = 0; }
int cuDeviceGetName(char* name, int length, int) { return snprintf(name, length, "Stand-in for NVIDIA"), 0; }
int cuDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
    return cudaDeviceGetAttribute(value, which, 0);
}
int cuCtxGetCurrent(void** context) { return *context = &used, 0; }
int cuGetExportTable(const void**, const void*) { return cudaErrorNotSupported; }
int cuModuleUnload(void*) { return 0; }

int cuModuleLoadData(const void** module, const void* image) {
    return *module = image, memcmp(image, "\177ELF", 4) ? cudaErrorInvalidKernelImage : 0;
}

int cuModuleGetFunction(void** function, void*, const char* name) {
    return (*function = in_twin(name)) ? 0 : cudaErrorSymbolNotFound;
}

int cuModuleGetGlobal_v2(void** address, size_t* bytes, void*, const char* name) {
    Dl_info where;
    void* symbol = nullptr;
    if (!(*address = in_twin(name)) || !dladdr1(*address, &where, &symbol, RTLD_DL_SYMENT))
        return cudaErrorSymbolNotFound;
    if (bytes) *bytes = static_cast<Elf64_Sym*>(symbol)->st_size;
    return 0;
}

int cuLaunchKernel(void* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned, Stream, void** arguments, void**) {
    return launch(function, {gx, gy, gz}, {bx, by, bz}, arguments);
}

#endif
}
