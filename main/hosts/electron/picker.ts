import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { dialog } from 'electron';
import type { BrowserWindow } from 'electron';
import type { PickRequest } from '../../../app/contract/documents.ts';
import type { NativeWindow } from '../../workbench/calls.ts';
import type { PreferenceStore } from '../../workbench/preferences.ts';

/** Left alone, Electron's dialogs start in Downloads every time. */
export function nativePicker(window: BrowserWindow, preferences: PreferenceStore): NativeWindow['pickPath'] {
  let lastChosen: string | undefined;
  return async ({ mode, title, suggestion }) => {
    const near = lastChosen ?? (await preferences.read()).recent[0]?.path;
    const defaultPath = resolve(near ? dirname(near) : homedir(), suggestion);
    const chosen = await pick(window, mode, { title, defaultPath });
    lastChosen = chosen ?? lastChosen;
    return chosen;
  };
}

async function pick(
  window: BrowserWindow,
  mode: PickRequest['mode'],
  options: { title: string; defaultPath: string },
): Promise<string | null> {
  if (mode === 'save') {
    // The page relies on this question, which Linux asks only when told to.
    const { filePath } = await dialog.showSaveDialog(window, {
      ...options,
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    });
    return filePath || null;
  }
  const { filePaths } = await dialog.showOpenDialog(window, {
    ...options,
    properties: mode === 'folder' ? ['openDirectory', 'createDirectory'] : ['openFile', 'showHiddenFiles'],
  });
  return filePaths[0] ?? null;
}
