// Retakes the README's picture from a real sandbox run: npm run build && npx tsx e2e/take-screenshot.ts
import { fileURLToPath } from 'node:url';
import { chromium, expect } from '@playwright/test';
import { Desk } from './support/cli.ts';
import { Workbench, inBrowser } from './support/window.ts';
import { CHROMIUM } from '../playwright.config.ts';

const PICTURE = fileURLToPath(new URL('../docs/images/workbench.png', import.meta.url));
// Long enough for the guest's image to be built first.
const FIRST_LAUNCH = { timeout: 600_000 };

// cloud-init itself calls this boot a success, because the last command is one.
const USER_DATA = `#cloud-config
write_files:
  - path: /etc/shop/shop.conf
    content: |
      port = 8080
runcmd:
  - echo "Setting up the shop"
  - install -v -d /srv/shop
  - cp /etc/shop/shop.cfg /srv/shop/
  - echo "The shop is set up"
`;

const desk = new Desk();
const browser = await chromium.launch(CHROMIUM);
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 680 }, colorScheme: 'dark' });
  const host = await inBrowser(desk, page);
  try {
    const app = new Workbench(async () => host);
    await app.start();
    await app.drop('shop.yaml', USER_DATA);
    await app.tab('shop.yaml').waitFor();
    await app.launch();
    await expect(app.verdict).toContainText(/^Degraded.*shop.yaml:9/, FIRST_LAUNCH);
    await expect(app.editor).toContainText('failed here');
    await expect(app.log).toContainText('The shop is set up');
    await page.mouse.move(0, 0);
    await page.screenshot({ path: PICTURE, animations: 'disabled' });
  } finally {
    await host.kill();
  }
} finally {
  await browser.close();
  await desk.close();
}
