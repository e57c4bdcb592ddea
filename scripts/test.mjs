import { ensureBuild, ensurePackages, enterProject, fail, npm } from './set-up.mjs';
import { ensureSystemPackages, isOnPath } from './system-packages.mjs';

enterProject();
ensurePackages();
ensureBuild();
await ensureSystemPackages({ forTests: true });
if (!isOnPath('podman'))
  fail('The tests boot real guests, which needs Podman. "npm run test:unit" does not.');
if (!isOnPath('chromium')) npm(['exec', '--', 'playwright', 'install', 'chromium']);

for (const suite of ['test:unit', 'test:adapters', 'test:guests', 'test:journeys'])
  npm(['run', '--silent', suite]);
