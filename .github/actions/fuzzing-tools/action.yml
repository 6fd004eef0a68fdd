name: Fuzzing tools
description: Installs cargo-fuzz, and the nightly toolchain that the sanitizers need
runs:
  using: composite
  steps:
    - run: rustup toolchain install nightly --profile minimal
      shell: bash
    - run: cargo install --locked cargo-fuzz
      shell: bash
