/* A library that launches for itself, on the queue that it is given. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char *source =
    "kernel void selu(global const float *x, global float *y) {"
    "    float value = x[get_global_id(0)];"
    "    y[get_global_id(0)] = value > 0 ? 1.050700987f * value : 1.758099341f * expm1(value);"
    "}";

void launch_selu(cl_mem x, cl_mem y, size_t n, cl_command_queue queue) {
    static cl_kernel kernel;
    if (!kernel) {
        cl_context context;
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        clBuildProgram(program, 0, NULL, "", NULL, NULL);
        kernel = clCreateKernel(program, "selu", NULL);
    }
    clSetKernelArg(kernel, 0, sizeof x, &x);
    clSetKernelArg(kernel, 1, sizeof y, &y);
    if (n) clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);
}
