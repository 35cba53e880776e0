// The lock, and each host thread's last error.
#include <mutex>
#include <string>

#include "state.h"

using namespace porter_runtime;

namespace {

thread_local Error last_error = success;

struct Description {
    Error error;
    const char *name, *text;
};

constexpr Description descriptions[] = {
#define PORTER_ERROR(name, value, text) {name, #name, text},
#ifdef PORTER_DIALECT_HIP
#include "hip_errors.h"
#else
#include "cuda_errors.h"
#endif
#undef PORTER_ERROR
};

Description describe(Error error) {
    for (const Description& description : descriptions)
        if (description.error == error) return description;
    if (is_hip) return {error, "hipErrorUnknown", "unknown error"};
    return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

Lock::Lock() { the<std::recursive_mutex>().lock(); }
Lock::~Lock() { the<std::recursive_mutex>().unlock(); }

Error porter_runtime::report(Error result) {
    // Many programs ignore errors, and would skip work unnoticed. The wording is the same in both dialects.
    if (result != success) {
        std::string hazard = std::string("a runtime call fails with \"") + describe(result).text + '"';
        porter_engine::record_hazard(hazard.c_str());
    }
    // CUDA and ROCm 7 keep an error until it is fetched. Before that, HIP kept only the latest result.
    if (result != success || is_rocm6()) last_error = result;
    return result;
}

Error PORTER_API(GetLastError)() {
    Error error = last_error;
    last_error = success;
    return error;
}

Error PORTER_API(PeekAtLastError)() { return last_error; }
const char* PORTER_API(GetErrorName)(Error error) { return describe(error).name; }
const char* PORTER_API(GetErrorString)(Error error) { return describe(error).text; }
