; Lists Firstboot under "Open with". electron-builder's own fileAssociations would also overwrite each
; extension's default program, and not restore it on uninstall.

!define FILE_CLASS "Software\Classes\Firstboot.File"

!macro forEachExtension ACTION
  !insertmacro ${ACTION} yaml
  !insertmacro ${ACTION} yml
  !insertmacro ${ACTION} cfg
  !insertmacro ${ACTION} mime
  !insertmacro ${ACTION} sh
  !insertmacro ${ACTION} tftpl
  !insertmacro ${ACTION} ndjson
!macroend

!macro offerFor EXTENSION
  WriteRegStr SHELL_CONTEXT "Software\Classes\.${EXTENSION}\OpenWithProgids" "Firstboot.File" ""
!macroend

!macro withdrawFor EXTENSION
  DeleteRegValue SHELL_CONTEXT "Software\Classes\.${EXTENSION}\OpenWithProgids" "Firstboot.File"
!macroend

!macro customInstall
  WriteRegStr SHELL_CONTEXT "${FILE_CLASS}" "" "User-data or recording"
  WriteRegStr SHELL_CONTEXT "${FILE_CLASS}\DefaultIcon" "" "$appExe,0"
  WriteRegStr SHELL_CONTEXT "${FILE_CLASS}\shell\open\command" "" '"$appExe" "%1"'
  !insertmacro forEachExtension offerFor
!macroend

!macro customUnInstall
  !insertmacro forEachExtension withdrawFor
  DeleteRegKey SHELL_CONTEXT "${FILE_CLASS}"
!macroend
