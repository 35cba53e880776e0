// A host that knows nothing of porter, and reads its kernel from the working folder.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>

int main() {
    static char text[4096];
    const char* source = text;
    fread(text, 1, sizeof text - 1, fopen("square.cl", "r"));
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "square", nullptr);
    int squares[8];
    const size_t count = 8;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof squares, nullptr, nullptr);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, nullptr, nullptr);
    printf("%d\n", squares[7]);
}
