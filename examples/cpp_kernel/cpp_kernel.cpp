/* Adds a kernel in C++ to the built-in selu, which brings the cases and the reference:
 *
 *     opvet run selu --plugin_path build --variant stl --dtype float32,float64
 */
#include <opvet/plugin.h>

#include <algorithm>
#include <cmath>

namespace {

template <typename Real> Real selu(Real x) {
    constexpr Real scale = 1.0507009873554805, scale_alpha = 1.7580993408473768;
    return x > 0 ? scale * x : scale_alpha * std::expm1(x);
}

template <typename Real> void map_selu(const opvet_tensor &x, const opvet_tensor &y) {
    const auto *first = static_cast<const Real *>(x.data);
    std::transform(first, first + opvet_size(&x), static_cast<Real *>(y.data), selu<Real>);
}

/* The host is C, so no exception may leave a hook: report one through problem->host->fail. */
opvet_status launch(const opvet_problem *problem) noexcept {
    auto *map = problem->dtype == OPVET_FLOAT32 ? map_selu<float> : map_selu<double>;
    map(problem->inputs[0], problem->outputs[0]);
    return OPVET_OK;
}

/* It does not ask for strides, so its tensors are dense. */
const opvet_kernel stl = {.op = "selu",
                          .variant = "stl",
                          .dtypes = {OPVET_FLOAT32, OPVET_FLOAT64},
                          .supports = OPVET_SUPPORTS_INPLACE,
                          .launch = launch};
const opvet_kernel *const kernels[] = {&stl, nullptr};

} // namespace

OPVET_PLUGIN(.kernels = kernels);
