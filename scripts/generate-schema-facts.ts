// Usage: npx tsx scripts/generate-schema-facts.ts SCHEMA > assets/schema/cloud-config-facts.json
// SCHEMA is cloudinit/config/schemas/schema-cloud-config-v1.json of Debian's cloud-init package, or `-`.
import { readFileSync } from 'node:fs';
import { extractFacts } from '../app/cloud-config/extract-facts.ts';
import type { UpstreamSchema } from '../app/cloud-config/extract-facts.ts';

const [path] = process.argv.slice(2);
if (path === undefined) {
  console.error('Name the schema file of the cloud-init package, or - for standard input.');
  process.exit(64);
}
const upstream = JSON.parse(readFileSync(path === '-' ? 0 : path, 'utf8')) as UpstreamSchema;
const { modules, keys } = extractFacts(upstream);

// One line for each key, so that a new cloud-init release gives a readable diff.
const lines = (record: object): string =>
  Object.entries(record)
    .map(([key, value]) => `    ${JSON.stringify(key)}: ${JSON.stringify(value)}`)
    .join(',\n');
console.log(`{\n  "modules": {\n${lines(modules)}\n  },\n  "keys": {\n${lines(keys)}\n  }\n}`);
