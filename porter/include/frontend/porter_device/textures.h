// Reads through texture and surface objects.
#pragma once

template <class T> __device__ T tex1Dfetch(cudaTextureObject_t, int);
template <class T> __device__ T tex1D(cudaTextureObject_t, float);
template <class T> __device__ T tex2D(cudaTextureObject_t, float, float);
template <class T> __device__ T tex3D(cudaTextureObject_t, float, float, float);
template <class T> __device__ T tex1DLayered(cudaTextureObject_t, float, int);
template <class T> __device__ T tex2DLayered(cudaTextureObject_t, float, float, int);
template <class T> __device__ T tex1DLod(cudaTextureObject_t, float, float);
template <class T> __device__ T tex2DLod(cudaTextureObject_t, float, float, float);
template <class T> __device__ T tex3DLod(cudaTextureObject_t, float, float, float, float);
template <class T> __device__ T tex2Dgather(cudaTextureObject_t, float, float, int = 0);
template <class T> __device__ T texCubemap(cudaTextureObject_t, float, float, float);

template <class T> __device__ void tex1Dfetch(T* out, cudaTextureObject_t texture, int x) {
    *out = tex1Dfetch<T>(texture, x);
}
template <class T> __device__ void tex1D(T* out, cudaTextureObject_t texture, float x) {
    *out = tex1D<T>(texture, x);
}
template <class T> __device__ void tex2D(T* out, cudaTextureObject_t texture, float x, float y) {
    *out = tex2D<T>(texture, x, y);
}
template <class T> __device__ void tex3D(T* out, cudaTextureObject_t texture, float x, float y, float z) {
    *out = tex3D<T>(texture, x, y, z);
}

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define PORTER_SURFACE(name, ...)                                                                 \
    template <class T>                                                                            \
    __device__ T name##read(cudaSurfaceObject_t, __VA_ARGS__, int = cudaBoundaryModeTrap);        \
    template <class T>                                                                            \
    __device__ void name##read(T*, cudaSurfaceObject_t, __VA_ARGS__, int = cudaBoundaryModeTrap); \
    template <class T>                                                                            \
    __device__ void name##write(T, cudaSurfaceObject_t, __VA_ARGS__, int = cudaBoundaryModeTrap);
PORTER_SURFACE(surf1D, int)
PORTER_SURFACE(surf2D, int, int)
PORTER_SURFACE(surf3D, int, int, int)
