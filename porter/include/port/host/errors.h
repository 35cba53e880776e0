// Error codes, with the numbers and texts that the program had before, and each thread's last error.
#pragma once

enum porterError {
    porterSuccess = 0,
    porterErrorInvalidValue = 1,
    porterErrorMemoryAllocation = 2,
    porterErrorInitializationError = 3,
    porterErrorCudartUnloading = 4,
    porterErrorInvalidConfiguration = 9,
    porterErrorInvalidPitchValue = 12,
    porterErrorInvalidSymbol = 13,
    porterErrorInvalidHostPointer = 16,
    porterErrorInvalidDevicePointer = 17,
    porterErrorInvalidTexture = 18,
    porterErrorInvalidChannelDescriptor = 20,
    porterErrorInvalidMemcpyDirection = 21,
    porterErrorInvalidFilterSetting = 26,
    porterErrorInvalidNormSetting = 27,
    porterErrorInsufficientDriver = 35,
    porterErrorDevicesUnavailable = 46,
    porterErrorMissingConfiguration = 52,
    porterErrorInvalidDeviceFunction = 98,
    porterErrorNoDevice = 100,
    porterErrorInvalidDevice = 101,
    porterErrorNoKernelImageForDevice = 209,
    porterErrorUnsupportedLimit = 215,
    porterErrorInvalidResourceHandle = 400,
    porterErrorNotReady = 600,
    porterErrorIllegalAddress = 700,
    porterErrorLaunchOutOfResources = 701,
    porterErrorLaunchTimeout = 702,
    porterErrorPeerAccessAlreadyEnabled = 704,
    porterErrorPeerAccessNotEnabled = 705,
    porterErrorAssert = 710,
    porterErrorHostMemoryAlreadyRegistered = 712,
    porterErrorHostMemoryNotRegistered = 713,
    porterErrorMisalignedAddress = 716,
    porterErrorLaunchFailure = 719,
    porterErrorNotPermitted = 800,
    porterErrorNotSupported = 801,
    porterErrorUnknown = 999,
};
using porterError_t = porterError;

inline const char* porterGetErrorName(porterError_t error) {
    switch (error) {
    case porterSuccess: return "cudaSuccess";
    case porterErrorInvalidValue: return "cudaErrorInvalidValue";
    case porterErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case porterErrorInitializationError: return "cudaErrorInitializationError";
    case porterErrorCudartUnloading: return "cudaErrorCudartUnloading";
    case porterErrorInvalidConfiguration: return "cudaErrorInvalidConfiguration";
    case porterErrorInvalidPitchValue: return "cudaErrorInvalidPitchValue";
    case porterErrorInvalidSymbol: return "cudaErrorInvalidSymbol";
    case porterErrorInvalidHostPointer: return "cudaErrorInvalidHostPointer";
    case porterErrorInvalidDevicePointer: return "cudaErrorInvalidDevicePointer";
    case porterErrorInvalidTexture: return "cudaErrorInvalidTexture";
    case porterErrorInvalidChannelDescriptor: return "cudaErrorInvalidChannelDescriptor";
    case porterErrorInvalidMemcpyDirection: return "cudaErrorInvalidMemcpyDirection";
    case porterErrorInvalidFilterSetting: return "cudaErrorInvalidFilterSetting";
    case porterErrorInvalidNormSetting: return "cudaErrorInvalidNormSetting";
    case porterErrorInsufficientDriver: return "cudaErrorInsufficientDriver";
    case porterErrorDevicesUnavailable: return "cudaErrorDevicesUnavailable";
    case porterErrorMissingConfiguration: return "cudaErrorMissingConfiguration";
    case porterErrorInvalidDeviceFunction: return "cudaErrorInvalidDeviceFunction";
    case porterErrorNoDevice: return "cudaErrorNoDevice";
    case porterErrorInvalidDevice: return "cudaErrorInvalidDevice";
    case porterErrorNoKernelImageForDevice: return "cudaErrorNoKernelImageForDevice";
    case porterErrorUnsupportedLimit: return "cudaErrorUnsupportedLimit";
    case porterErrorInvalidResourceHandle: return "cudaErrorInvalidResourceHandle";
    case porterErrorNotReady: return "cudaErrorNotReady";
    case porterErrorIllegalAddress: return "cudaErrorIllegalAddress";
    case porterErrorLaunchOutOfResources: return "cudaErrorLaunchOutOfResources";
    case porterErrorLaunchTimeout: return "cudaErrorLaunchTimeout";
    case porterErrorPeerAccessAlreadyEnabled: return "cudaErrorPeerAccessAlreadyEnabled";
    case porterErrorPeerAccessNotEnabled: return "cudaErrorPeerAccessNotEnabled";
    case porterErrorAssert: return "cudaErrorAssert";
    case porterErrorHostMemoryAlreadyRegistered: return "cudaErrorHostMemoryAlreadyRegistered";
    case porterErrorHostMemoryNotRegistered: return "cudaErrorHostMemoryNotRegistered";
    case porterErrorMisalignedAddress: return "cudaErrorMisalignedAddress";
    case porterErrorLaunchFailure: return "cudaErrorLaunchFailure";
    case porterErrorNotPermitted: return "cudaErrorNotPermitted";
    case porterErrorNotSupported: return "cudaErrorNotSupported";
    case porterErrorUnknown: return "cudaErrorUnknown";
    }
    return "unrecognized error code";
}

inline const char* porterGetErrorString(porterError_t error) {
    switch (error) {
    case porterSuccess: return "no error";
    case porterErrorInvalidValue: return "invalid argument";
    case porterErrorMemoryAllocation: return "out of memory";
    case porterErrorInitializationError: return "initialization error";
    case porterErrorCudartUnloading: return "driver shutting down";
    case porterErrorInvalidConfiguration: return "invalid configuration argument";
    case porterErrorInvalidPitchValue: return "invalid pitch argument";
    case porterErrorInvalidSymbol: return "invalid device symbol";
    case porterErrorInvalidHostPointer: return "invalid host pointer";
    case porterErrorInvalidDevicePointer: return "invalid device pointer";
    case porterErrorInvalidTexture: return "invalid texture reference";
    case porterErrorInvalidChannelDescriptor: return "invalid channel descriptor";
    case porterErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    case porterErrorInvalidFilterSetting: return "linear filtering not supported for non-float type";
    case porterErrorInvalidNormSetting: return "read as normalized float not supported for data type";
    case porterErrorInsufficientDriver: return "CUDA driver version is insufficient for CUDA runtime version";
    case porterErrorDevicesUnavailable: return "CUDA-capable device(s) is/are busy or unavailable";
    case porterErrorMissingConfiguration: return "__global__ function call is not configured";
    case porterErrorInvalidDeviceFunction: return "invalid device function";
    case porterErrorNoDevice: return "no CUDA-capable device is detected";
    case porterErrorInvalidDevice: return "invalid device ordinal";
    case porterErrorNoKernelImageForDevice: return "no kernel image is available for execution on the device";
    case porterErrorUnsupportedLimit: return "limit is not supported on this architecture";
    case porterErrorInvalidResourceHandle: return "invalid resource handle";
    case porterErrorNotReady: return "device not ready";
    case porterErrorIllegalAddress: return "an illegal memory access was encountered";
    case porterErrorLaunchOutOfResources: return "too many resources requested for launch";
    case porterErrorLaunchTimeout: return "the launch timed out and was terminated";
    case porterErrorPeerAccessAlreadyEnabled: return "peer access is already enabled";
    case porterErrorPeerAccessNotEnabled: return "peer access has not been enabled";
    case porterErrorAssert: return "device-side assert triggered";
    case porterErrorHostMemoryAlreadyRegistered: return "part or all of the requested memory range is already mapped";
    case porterErrorHostMemoryNotRegistered: return "pointer does not correspond to a registered memory region";
    case porterErrorMisalignedAddress: return "misaligned address";
    case porterErrorLaunchFailure: return "unspecified launch failure";
    case porterErrorNotPermitted: return "operation not permitted";
    case porterErrorNotSupported: return "operation not supported";
    case porterErrorUnknown: return "unknown error";
    }
    return "unrecognized error code";
}

namespace porter {

inline thread_local porterError_t last_error = porterSuccess;

// An error stays until porterGetLastError reads it, whatever succeeds meanwhile.
inline porterError_t fail(porterError_t error) { return last_error = error; }

template <class Value, class Given> inline porterError_t give(Value* result, Given value) {
    if (!result) return fail(porterErrorInvalidValue);
    *result = static_cast<Value>(value);
    return porterSuccess;
}

}  // namespace porter

inline porterError_t porterPeekAtLastError() { return porter::last_error; }

inline porterError_t porterGetLastError() {
    const porterError_t error = porter::last_error;
    porter::last_error = porterSuccess;
    return error;
}
