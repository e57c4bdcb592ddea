// npm runs this before it packs or links the project, as an install from a git URL does, and after each `npm ci`.
import { existsSync } from 'node:fs';
import { ensureBuild, ensurePackages, enterProject } from './set-up.mjs';

// npm sets this only where the project is the package, not where it merely gets its dependencies.
if (process.env['npm_package_resolved']) {
  // They describe the outer command, and would make the inner `npm ci` global, a dry run, or come back here.
  for (const name of ['package_resolved', 'config_global', 'config_location', 'config_dry_run'])
    delete process.env[`npm_${name}`];
  enterProject();
  // In a global install, npm leaves its clone without the build tools.
  if (!existsSync('node_modules/vite')) ensurePackages();
  ensureBuild();
}
