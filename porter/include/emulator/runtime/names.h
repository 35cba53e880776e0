// One definition serves both dialects. These macros give it the name that the dialect uses.
#pragma once

#ifdef PORTER_DIALECT_HIP
#define PORTER_API(name) hip##name
#define PORTER_MAKE(name) make_hip##name
#define PORTER_PICK(in_cuda, in_hip) in_hip
#else
#define PORTER_API(name) cuda##name
#define PORTER_MAKE(name) make_cuda##name
#define PORTER_PICK(in_cuda, in_hip) in_cuda
#endif

// The API's declarations are also read by C units.
#ifdef __cplusplus
#define PORTER_DEFAULT(value) = value
#define PORTER_EXTERN extern "C"
#else
#define PORTER_DEFAULT(value)
#define PORTER_EXTERN extern
#endif

// Declares a function of the runtime API that returns an error code.
#define PORTER_CALL PORTER_EXTERN PORTER_API(Error_t)
