// ViennaCL's sparse product and reductions, whose kernels have barriers inside loops.
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL

#include <iostream>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/tools/matrix_generation.hpp>

int main() {
    viennacl::compressed_matrix<float> laplacian;
    viennacl::tools::generate_fdm_laplace(laplacian, 40, 25);
    viennacl::vector<float> field = viennacl::scalar_vector<float>(laplacian.size1(), 2);
    viennacl::vector<float> product = viennacl::linalg::prod(laplacian, field);
    std::cout << (float)product[0] << ' ' << (float)viennacl::linalg::inner_prod(product, product) << '\n';
}
