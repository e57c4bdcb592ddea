import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CONNECT_CHANNEL, REQUEST_CHANNEL } from '../../../app/contract/desktop.ts';
import type { DesktopBridge, DesktopRequest } from '../../../app/contract/desktop.ts';

const bridge: DesktopBridge = {
  pathOf: (file) => webUtils.getPathForFile(file),
  // The event is left out, because it would hand the page ipcRenderer.
  onRequest: (listener) =>
    void ipcRenderer.on(REQUEST_CHANNEL, (_event, request: DesktopRequest) => listener(request)),
};
contextBridge.exposeInMainWorld('desktop', bridge);

// A port cannot cross the context bridge, but it can be posted to the window.
window.addEventListener('message', ({ source, data, ports }) => {
  if (source === window && data === CONNECT_CHANNEL)
    ipcRenderer.postMessage(CONNECT_CHANNEL, null, [...ports]);
});
