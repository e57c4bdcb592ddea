import { fileURLToPath } from 'node:url';
import { _electron, test as base, expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import { findElectron } from '../../scripts/electron-binary.mjs';
import { Desk } from './cli.ts';
import { hostEnv, startWebHost } from './web-host.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A host that has been started, whichever it is. */
interface Host {
  page: Page;
  /** Answers the file dialog that `open` brings up. */
  choosePath(open: () => Promise<void>, path: string): Promise<void>;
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
    choosePath: async (open, path) => {
      await open();
      await page.getByLabel('Path', { exact: true }).fill(path);
      await page.keyboard.press('Enter');
    },
  };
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
