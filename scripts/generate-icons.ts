// Usage: npx tsx scripts/generate-icons.ts
// Draws assets/icon.svg at the sizes that the installers take.
import { readFileSync } from 'node:fs';
import { chromium } from '@playwright/test';
import which from 'which';

const PICTURES = [
  ...[16, 32, 48, 64, 128, 256, 512].map((size) => ({ name: `icons/${size}x${size}`, size, margin: 0 })),
  // Without this margin, it would look larger than its neighbours in the Dock.
  { name: 'icon-mac', size: 1024, margin: 100 },
];

const svg = readFileSync('assets/icon.svg', 'utf8');
const browser = await chromium.launch({
  executablePath: which.sync('chromium', { nothrow: true }) ?? undefined,
  args: ['--disable-background-networking', '--disable-component-update'],
});
for (const { name, size, margin } of PICTURES) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: ${margin}px">${svg}</body>`);
  await page.screenshot({ path: `assets/${name}.png`, omitBackground: true });
}
await browser.close();
