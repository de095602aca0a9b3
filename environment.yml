# The pinned toolchain. `./x` installs it into the user's data folder.
name: warpschool
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
  # A driver cannot load PTX newer than itself, so CUDA stays pinned.
  - cuda-version=13.0
  - cuda-nvrtc
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti
  - cuda-cccl
  - libcurand-dev
  - clang=19
  - pocl-cpu
  - ocl-icd
  - opencl-headers
  - clhpp
  - bubblewrap
  - binaryen
  - nodejs=22
  - shellcheck
