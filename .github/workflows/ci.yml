name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # As root, so that it installs the system packages. Git refuses a checkout of another owner.
      - run: |
          sudo git config --system --add safe.directory "$PWD"
          sudo env "PATH=$PATH" CI=true .ci/run

  electron:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run build
      - run: node node_modules/electron/install.js
      # The journeys' fixtures open a browser too.
      - run: npx playwright install --with-deps chromium

      - name: Set up a display and rootless Podman, and build the guest's image
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y --no-install-recommends xvfb podman mmdebstrap debian-archive-keyring uidmap
          # Electron's sandbox and mmdebstrap need user namespaces, which Ubuntu restricts.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          node dist/node/cli.js image save "$RUNNER_TEMP/image.tar"

      # Naming the project makes a missing binary an error, where it would be a skip.
      - if: runner.os == 'Linux'
        run: xvfb-run --server-args='-screen 0 1920x1080x24' npx playwright test --project electron
      # There is no Podman here, so only the journeys that boot no guest run.
      - if: runner.os != 'Linux'
        run: npx playwright test --project electron

      - if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: journeys-${{ matrix.os }}
          path: test-results
          retention-days: 7

  installers:
    strategy:
      fail-fast: false
      matrix:
        # Each builds for its own processor, whose keychain module npm installs.
        os: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: npm run package -- --publish never "--config.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: 'false'
      - uses: actions/upload-artifact@v5
        with:
          name: installers-${{ matrix.os }}
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.exe
          if-no-files-found: error
