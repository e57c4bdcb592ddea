import { cpSync, rmSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import type { UserConfig } from 'vite';
import { completeNotices, noteWorkerChunks } from './scripts/page-notices.ts';

// Everything else is bundled, so that an installed Firstboot needs no other node_modules than the keychain's binary.
const NOT_BUNDLED = ['electron', 'cpu-features', '@napi-rs/keyring', /\.node$/];

const license = { fileName: 'THIRD-PARTY-NOTICES.md' };

// They stay plain folders, so that the same code opens them and a teacher's own.
function copyLessons(): void {
  rmSync('dist/lessons', { recursive: true, force: true });
  cpSync('assets/lessons', 'dist/lessons', { recursive: true });
}

const node: UserConfig = {
  ssr: { noExternal: true },
  plugins: [{ name: 'lessons', closeBundle: copyLessons }],
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    emptyOutDir: false,
    license,
    rolldownOptions: {
      input: {
        cli: 'main/hosts/cli/main.ts',
        electron: 'main/hosts/electron/main.ts',
        worker: 'main/workbench/worker.ts',
      },
      external: NOT_BUNDLED,
      // The AWS SDK has an import cycle of its own, which only costs a few more chunks.
      onwarn: (warning, warn) => warning.code !== 'INEFFECTIVE_CHUNK_OPTIMIZATION' && warn(warning),
      // One flat folder, so that any chunk finds the worker and the renderer at the same relative path.
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

// A sandboxed preload script cannot be an ES module.
const preload: UserConfig = {
  build: {
    ssr: 'main/hosts/electron/preload.ts',
    outDir: 'dist/preload',
    rolldownOptions: { external: NOT_BUNDLED, output: { format: 'cjs', entryFileNames: 'preload.cjs' } },
  },
};

const renderer: UserConfig = {
  root: 'renderer',
  // The web host serves the page under its token.
  base: './',
  plugins: [react(), completeNotices()],
  // monaco-yaml still imports Monaco by its former paths.
  resolve: { alias: { 'monaco-editor/esm/vs': 'monaco-editor' } },
  worker: { format: 'es', plugins: () => [noteWorkerChunks()] },
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    license,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 6000,
    reportCompressedSize: false,
  },
};

const BY_MODE: Record<string, UserConfig> = { node, preload };

export default defineConfig(({ mode }) => ({ logLevel: 'warn', ...(BY_MODE[mode] ?? renderer) }));
