# What `./x dist` needs beside the toolchain.
name: warpschool-release
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf
