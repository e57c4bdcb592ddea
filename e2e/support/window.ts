import { fileURLToPath } from 'node:url';
import { _electron, test as base, expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import { execa } from 'execa';
import { COMMANDS } from '../../app/contract/commands.ts';
import type { CommandId } from '../../app/contract/commands.ts';
import { CONNECT_CHANNEL } from '../../app/contract/desktop.ts';
import type { DesktopRequest } from '../../app/contract/desktop.ts';
import { findElectron } from '../../scripts/electron-binary.mjs';
import { Desk } from './cli.ts';
import { hostEnv, startWebHost } from './web-host.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A host that has been started, whichever it is. */
interface Host {
  page: Page;
  /** Answers the file dialog that `open` brings up. */
  choosePath(open: () => Promise<void>, path: string): Promise<void>;
  /** As a click on an item of the native menus. */
  chooseFromMenu(id: CommandId): Promise<unknown>;
  /** As a double click in a file manager. */
  openFromSystem(path: string): Promise<unknown>;
  kill(): Promise<unknown>;
}

/** The workbench, as a user sees it. */
export class Workbench {
  private host!: Host;
  private readonly startHost: () => Promise<Host>;
  readonly errors: string[] = [];

  constructor(startHost: () => Promise<Host>) {
    this.startHost = startHost;
  }

  get page() {
    return this.host.page;
  }

  async start() {
    this.host = await this.startHost();
    this.page.on('pageerror', (error) => this.errors.push(String(error.stack)));
    this.page.on(
      'console',
      (message) => /Content.Security.Policy/.test(message.text()) && this.errors.push(message.text()),
    );
    await expect(this.page.getByTestId('size')).toBeVisible();
  }

  /** As in a crash: nothing gets the chance to clean up. */
  kill() {
    return this.host.kill();
  }

  chooseFromMenu(id: CommandId) {
    return this.host.chooseFromMenu(id);
  }

  openFromSystem(path: string) {
    return this.host.openFromSystem(path);
  }

  /** Runs the palette's best match. */
  async command(query: string) {
    await this.page.keyboard.press('F1');
    await this.page.getByRole('combobox', { name: 'Command' }).fill(query);
    await this.page.keyboard.press('Enter');
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  tab(name: string) {
    return this.page.getByRole('tab', { name });
  }

  get editor() {
    return this.page.locator('.monaco-editor .view-lines');
  }

  get problems() {
    return this.page.getByRole('region', { name: 'Problems' });
  }

  get wire() {
    return this.page.getByTestId('wire');
  }

  get verdict() {
    return this.page.getByTestId('verdict');
  }

  get log() {
    return this.page.getByRole('log');
  }

  /** Replaces the editor's text by pasting, which unlike typing adds no indentation. */
  async write(text: string) {
    await this.editor.click({ position: { x: 200, y: 5 } });
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.press('Delete');
    await this.page.evaluate((pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', pasted);
      document.activeElement?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, text);
  }

  async choosePath(button: string, path: string, inMenu?: string) {
    if (inMenu) await this.button(inMenu).click();
    return this.host.choosePath(() => this.button(button).click(), path);
  }

  async drop(name: string, content: string | Uint8Array) {
    const dataTransfer = await this.page.evaluateHandle(
      ([fileName, base64]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], fileName));
        return transfer;
      },
      [name, Buffer.from(content).toString('base64')] as const,
    );
    await this.page.dispatchEvent('body', 'drop', { dataTransfer });
  }

  /** Offline, as every guest of the tests is. */
  async launch(setOptions?: () => Promise<unknown>) {
    await this.button('Launch options').click();
    await this.page.getByLabel('Offline').check();
    await setOptions?.();
    await this.button('Close').click();
    await this.button('Launch').click();
  }
}

export async function inBrowser(desk: Desk, page: Page): Promise<Host & { pid: number }> {
  const server = await startWebHost(desk);
  await page.goto(server.url);
  return {
    page,
    pid: server.pid,
    kill: () => server.stop('SIGKILL'),
    chooseFromMenu: (id) => sendRequest(page, { kind: 'command', id }),
    openFromSystem: (path) => sendRequest(page, { kind: 'open', paths: [path] }),
    choosePath: async (open, path) => {
      await open();
      await page.getByLabel('Path', { exact: true }).fill(path);
      await page.keyboard.press('Enter');
    },
  };
}

/** Has a browser's page take itself for Electron's: the port that it hands over is joined to the web host. */
export async function addDesktopBridge(page: Page) {
  await page.addInitScript((channel) => {
    const onRequest = (listener: unknown) => Object.assign(window, { sendRequest: listener });
    Object.assign(window, { desktop: { pathOf: () => '', onRequest } });
    window.addEventListener('message', ({ data, ports: [port] }) => {
      if (data !== channel || !port) return;
      const socket = new WebSocket(`ws://${location.host}${location.pathname}`);
      socket.onmessage = (message) => port.postMessage(message.data);
      socket.onopen = () => (port.onmessage = (message) => socket.send(message.data));
    });
  }, CONNECT_CHANNEL);
  await page.reload();
  await expect(page.getByTestId('size')).toBeVisible();
}

export function sendRequest(page: Page, request: DesktopRequest) {
  return page.evaluate((sent) => Reflect.get(window, 'sendRequest')(sent), request);
}

async function inElectron(desk: Desk, executablePath: string): Promise<Host> {
  const env = { ...(process.env as Record<string, string>), ...hostEnv(desk) };
  const app = await _electron.launch({ executablePath, args: [ROOT], cwd: desk.folder, env });
  return {
    page: await app.firstWindow(),
    kill: () => {
      const closed = app.waitForEvent('close');
      app.process().kill('SIGKILL');
      return closed;
    },
    chooseFromMenu: (id) =>
      app.evaluate(
        ({ Menu }, label) =>
          Menu.getApplicationMenu()
            ?.items.flatMap(({ submenu }) => submenu?.items ?? [])
            .find((item) => item.label === label)
            ?.click(),
        COMMANDS.find((command) => command.id === id)?.label,
      ),
    // A real second instance. It opens no page, and so needs no sandbox, which a CI machine may not grant.
    openFromSystem: (path) => execa(executablePath, ['--no-sandbox', ROOT, path], { cwd: desk.folder, env }),
    // The system's dialogs are out of Playwright's reach.
    choosePath: async (open, path) => {
      await app.evaluate(({ dialog }, filePath) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath });
      }, path);
      await open();
    },
  };
}

export const test = base.extend<{ desk: Desk; app: Workbench }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  desk: async ({}, provide) => {
    const desk = new Desk();
    await provide(desk);
    await desk.close();
  },
  app: async ({ desk, page }, provide, { project }) => {
    const binary = project.name === 'electron' ? findElectron() : null;
    const app = new Workbench(() => (binary ? inElectron(desk, binary) : inBrowser(desk, page)));
    await app.start();
    await provide(app);
    await app.kill();
    expect(app.errors).toEqual([]);
  },
});
