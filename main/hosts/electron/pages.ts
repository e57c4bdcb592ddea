import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol } from 'electron';
import { pageHeaders } from '../page-headers.ts';

const SCHEME = 'firstboot';
export const PAGE_URL = `${SCHEME}://app/`;

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.ttf': 'font/ttf',
};

/** A scheme of our own, because a file: page could read any file. It must be registered before the app is ready. */
export function registerScheme(): void {
  const privileges = { standard: true, secure: true, codeCache: true };
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges }]);
}

export function isOurPage(url: string | undefined): boolean {
  return url?.startsWith(PAGE_URL) ?? false;
}

export function servePages(folder: string): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const name = new URL(url).pathname.slice(1) || 'index.html';
    const type = CONTENT_TYPES[extname(name)];
    // The build makes only such names, and none of them can leave the folder.
    const isBuiltFile = isOurPage(url) && /^(?:assets\/)?\w[\w.-]*$/.test(name);
    const body = isBuiltFile ? await readFile(join(folder, name)).catch(() => null) : null;
    if (!body || !type) return new Response(null, { status: 404 });
    return new Response(body, { headers: { ...pageHeaders(), 'Content-Type': type } });
  });
}
