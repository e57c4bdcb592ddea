import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { COMMAND_CHANNEL, CONNECT_CHANNEL } from '../../../app/contract/desktop.ts';
import type { CommandId, DesktopBridge } from '../../../app/contract/desktop.ts';

const bridge: DesktopBridge = {
  pathOf: (file) => webUtils.getPathForFile(file),
  // The event is left out, because it would hand the page ipcRenderer.
  onCommand: (listener) =>
    void ipcRenderer.on(COMMAND_CHANNEL, (_event, command: CommandId) => listener(command)),
};
contextBridge.exposeInMainWorld('desktop', bridge);

// A port cannot cross the context bridge, but it can be posted to the window.
window.addEventListener('message', ({ source, data, ports }) => {
  if (source === window && data === CONNECT_CHANNEL)
    ipcRenderer.postMessage(CONNECT_CHANNEL, null, [...ports]);
});
