appId: dev.firstboot.workbench
productName: Firstboot
directories:
  output: release
  buildResources: assets
publish: null
extraMetadata:
  # A deb must name one. The workflow puts the repository's address in its place.
  homepage: https://firstboot.example

# All but the keychain's prebuilt module is bundled into dist, so nothing is rebuilt.
files:
  - dist/**
  - LICENSE
  - '!dist/.stamp'
npmRebuild: false
beforePack: scripts/require-keychain.mjs
# Electron loads ES modules and worker threads from the archive. These it would first copy to temporary files.
asarUnpack:
  - '**/*.node'
  - dist/lessons/**
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  enableCookieEncryption: true
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  # Setting fuses breaks Electron's own signature, and Apple silicon runs nothing without one.
  resetAdHocDarwinSignature: true

# Each system offers Firstboot under "Open with", and none makes it the default. A shared `fileAssociations` would.
linux:
  target: [AppImage, deb]
  icon: icons
  # The deb links this into /usr/bin, where "firstboot" is the command line.
  executableName: firstboot-desktop
  syncDesktopName: true
  category: Development
  synopsis: cloud-init workbench
  maintainer: The Firstboot contributors
  # YAML, scripts and recordings are all kinds of it. An entry that named them would outrank the user's text editor.
  mimeTypes: [text/plain]
  desktop:
    entry:
      GenericName: cloud-init workbench
      Keywords: cloud-init;user-data;cloud-config;provisioning;
appImage:
  # By default, its desktop entry turns Chromium's sandbox off.
  executableArgs: []
deb:
  packageCategory: devel
  # Paths, not URLs.
  executableArgs: ['%F']
  recommends: [podman, mmdebstrap, debian-archive-keyring, uidmap, openssh-client]

mac:
  target: dmg
  icon: icon-mac.png
  category: public.app-category.developer-tools
  fileAssociations:
    - { name: User-data, ext: [yaml, yml, cfg, mime, sh, tftpl], role: Editor, rank: Alternate }
    - { name: Firstboot recording, ext: ndjson, role: Viewer, rank: Alternate }

win:
  target: nsis
  icon: icons/256x256.png
nsis:
  include: open-with.nsh
