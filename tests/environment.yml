# What only the checks need. `./x test` installs it into the user's data folder.
name: warpschool-test-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=17
  - cargo-deny
  - python=3.12
  - pip
  - ruff
