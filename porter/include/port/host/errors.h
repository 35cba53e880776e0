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

constexpr auto porterErrorProfilerDisabled = porterError(5);

constexpr auto porterErrorProfilerNotInitialized = porterError(6);

constexpr auto porterErrorProfilerAlreadyStarted = porterError(7);

constexpr auto porterErrorProfilerAlreadyStopped = porterError(8);

constexpr auto porterErrorInvalidTextureBinding = porterError(19);

constexpr auto porterErrorAddressOfConstant = porterError(22);

constexpr auto porterErrorTextureFetchFailed = porterError(23);

constexpr auto porterErrorTextureNotBound = porterError(24);

constexpr auto porterErrorSynchronizationError = porterError(25);

constexpr auto porterErrorMixedDeviceExecution = porterError(28);

constexpr auto porterErrorNotYetImplemented = porterError(31);

constexpr auto porterErrorMemoryValueTooLarge = porterError(32);

constexpr auto porterErrorStubLibrary = porterError(34);

constexpr auto porterErrorCallRequiresNewerDriver = porterError(36);

constexpr auto porterErrorInvalidSurface = porterError(37);

constexpr auto porterErrorDuplicateVariableName = porterError(43);

constexpr auto porterErrorDuplicateTextureName = porterError(44);

constexpr auto porterErrorDuplicateSurfaceName = porterError(45);

constexpr auto porterErrorIncompatibleDriverContext = porterError(49);

constexpr auto porterErrorPriorLaunchFailure = porterError(53);

constexpr auto porterErrorLaunchMaxDepthExceeded = porterError(65);

constexpr auto porterErrorLaunchFileScopedTex = porterError(66);

constexpr auto porterErrorLaunchFileScopedSurf = porterError(67);

constexpr auto porterErrorSyncDepthExceeded = porterError(68);

constexpr auto porterErrorLaunchPendingCountExceeded = porterError(69);

constexpr auto porterErrorDeviceNotLicensed = porterError(102);

constexpr auto porterErrorSoftwareValidityNotEstablished = porterError(103);

constexpr auto porterErrorStartupFailure = porterError(127);

constexpr auto porterErrorInvalidKernelImage = porterError(200);

constexpr auto porterErrorDeviceUninitialized = porterError(201);

constexpr auto porterErrorMapBufferObjectFailed = porterError(205);

constexpr auto porterErrorUnmapBufferObjectFailed = porterError(206);

constexpr auto porterErrorArrayIsMapped = porterError(207);

constexpr auto porterErrorAlreadyMapped = porterError(208);

constexpr auto porterErrorAlreadyAcquired = porterError(210);

constexpr auto porterErrorNotMapped = porterError(211);

constexpr auto porterErrorNotMappedAsArray = porterError(212);

constexpr auto porterErrorNotMappedAsPointer = porterError(213);

constexpr auto porterErrorECCUncorrectable = porterError(214);

constexpr auto porterErrorDeviceAlreadyInUse = porterError(216);

constexpr auto porterErrorPeerAccessUnsupported = porterError(217);

constexpr auto porterErrorInvalidPtx = porterError(218);

constexpr auto porterErrorInvalidGraphicsContext = porterError(219);

constexpr auto porterErrorNvlinkUncorrectable = porterError(220);

constexpr auto porterErrorJitCompilerNotFound = porterError(221);

constexpr auto porterErrorUnsupportedPtxVersion = porterError(222);

constexpr auto porterErrorJitCompilationDisabled = porterError(223);

constexpr auto porterErrorUnsupportedExecAffinity = porterError(224);

constexpr auto porterErrorUnsupportedDevSideSync = porterError(225);

constexpr auto porterErrorContained = porterError(226);

constexpr auto porterErrorInvalidSource = porterError(300);

constexpr auto porterErrorFileNotFound = porterError(301);

constexpr auto porterErrorSharedObjectSymbolNotFound = porterError(302);

constexpr auto porterErrorSharedObjectInitFailed = porterError(303);

constexpr auto porterErrorOperatingSystem = porterError(304);

constexpr auto porterErrorIllegalState = porterError(401);

constexpr auto porterErrorLossyQuery = porterError(402);

constexpr auto porterErrorSymbolNotFound = porterError(500);

constexpr auto porterErrorLaunchIncompatibleTexturing = porterError(703);

constexpr auto porterErrorSetOnActiveProcess = porterError(708);

constexpr auto porterErrorContextIsDestroyed = porterError(709);

constexpr auto porterErrorTooManyPeers = porterError(711);

constexpr auto porterErrorHardwareStackError = porterError(714);

constexpr auto porterErrorIllegalInstruction = porterError(715);

constexpr auto porterErrorInvalidAddressSpace = porterError(717);

constexpr auto porterErrorInvalidPc = porterError(718);

constexpr auto porterErrorCooperativeLaunchTooLarge = porterError(720);

constexpr auto porterErrorTensorMemoryLeak = porterError(721);

constexpr auto porterErrorSystemNotReady = porterError(802);

constexpr auto porterErrorSystemDriverMismatch = porterError(803);

constexpr auto porterErrorCompatNotSupportedOnDevice = porterError(804);

constexpr auto porterErrorMpsConnectionFailed = porterError(805);

constexpr auto porterErrorMpsRpcFailure = porterError(806);

constexpr auto porterErrorMpsServerNotReady = porterError(807);

constexpr auto porterErrorMpsMaxClientsReached = porterError(808);

constexpr auto porterErrorMpsMaxConnectionsReached = porterError(809);

constexpr auto porterErrorMpsClientTerminated = porterError(810);

constexpr auto porterErrorCdpNotSupported = porterError(811);

constexpr auto porterErrorCdpVersionMismatch = porterError(812);

constexpr auto porterErrorStreamCaptureUnsupported = porterError(900);

constexpr auto porterErrorStreamCaptureInvalidated = porterError(901);

constexpr auto porterErrorStreamCaptureMerge = porterError(902);

constexpr auto porterErrorStreamCaptureUnmatched = porterError(903);

constexpr auto porterErrorStreamCaptureUnjoined = porterError(904);

constexpr auto porterErrorStreamCaptureIsolation = porterError(905);

constexpr auto porterErrorStreamCaptureImplicit = porterError(906);

constexpr auto porterErrorCapturedEvent = porterError(907);

constexpr auto porterErrorStreamCaptureWrongThread = porterError(908);

constexpr auto porterErrorTimeout = porterError(909);

constexpr auto porterErrorGraphExecUpdateFailure = porterError(910);

constexpr auto porterErrorExternalDevice = porterError(911);

constexpr auto porterErrorInvalidClusterSize = porterError(912);

constexpr auto porterErrorFunctionNotLoaded = porterError(913);

constexpr auto porterErrorInvalidResourceType = porterError(914);

constexpr auto porterErrorInvalidResourceConfiguration = porterError(915);
