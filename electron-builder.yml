appId: dev.firstboot.workbench
productName: Firstboot
directories:
  output: release
# All but the keychain's prebuilt module is bundled into dist, so nothing is rebuilt.
files:
  - dist/**
  - '!dist/.stamp'
npmRebuild: false
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  enableCookieEncryption: true
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
linux:
  target: [AppImage, deb]
  category: Development
  maintainer: Firstboot
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
