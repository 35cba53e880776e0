"""A small CUDA program whose parts a test can replace, and its renaming to HIP."""


def program(kernel="data[i] = data[i] * 2 + 1;", after="", element="float", before="", launch="<<<2, 64>>>"):
    return f"""
        #include <cuda_runtime.h>
        #include <chrono>
        {before}
        typedef {element} Element;
        __global__ void work(Element* data, Element* scratch) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            {kernel}
        }}
        __global__ void unused() {{}}
        int main(int argc, char** argv) {{
            Element host[128], *data, *scratch;
            for (int i = 0; i < 128; ++i) host[i] = Element{{}};
            cudaMalloc((void**)&data, sizeof host);
            cudaMalloc((void**)&scratch, sizeof host);
            cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
            work{launch}(data, scratch);
            cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
            {after}
        }}
    """


def hip(source):
    renamed = source.replace("cuda_runtime", "hip/hip_runtime").replace("cudaDeviceProp", "hipDeviceProp_t")
    return renamed.replace("cuda", "hip")


def outcome(result):
    return result.verdict, result.cause
