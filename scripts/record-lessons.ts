// Records each lesson's starting project on a real, offline guest: npm run build && npx tsx scripts/record-lessons.ts
// Name lesson folders to record only those.
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, hostname, release, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { parse } from 'yaml';
import { lessonSchema } from '../app/contract/lessons.ts';
import { Masker } from '../app/share/masker.ts';
import { redactEvents } from '../app/share/redact.ts';
import type { StoredEvent } from '../app/share/redact.ts';

const ROOT = resolve(import.meta.dirname, '..');
const LESSONS = join(ROOT, 'assets', 'lessons');

async function record(folder: string, home: string): Promise<void> {
  const { checks, start } = lessonSchema.parse(parse(readFileSync(join(folder, 'lesson.yaml'), 'utf8')));
  const flags = [
    ...checks.map((check) => `--check=${check}`),
    ...(start.fault ? [`--fault=${start.fault}`] : []),
    start.verbatim ? '--verbatim' : '--force',
  ];
  // From inside the project, so that its files are recorded by their bare names.
  const { stdout, stderr } = await execa(
    process.execPath,
    [
      join(ROOT, 'dist/node/cli.js'),
      'launch',
      '.',
      '--offline',
      '--rm',
      '--check-retry=0',
      '--json',
      ...flags,
    ],
    { cwd: join(folder, 'start'), env: { FIRSTBOOT_HOME: home }, reject: false },
  );
  const { id, verdict } = JSON.parse(stdout) as { id?: string; verdict?: string };
  if (!id) throw new Error(stderr);
  const lines = readFileSync(join(home, 'runs', `${id}.ndjson`), 'utf8')
    .trimEnd()
    .split('\n');
  const events = lines.map((line) => JSON.parse(line) as StoredEvent);
  const packed = gzipSync(
    withoutThisMachine(events, home)
      .map((event) => `${JSON.stringify(event)}\n`)
      .join(''),
    { level: 9 },
  );
  writeFileSync(join(folder, 'recording.ndjson.gz'), packed);
  console.log(`${folder}: ${verdict}, ${packed.length} bytes`);
}

/** A container shares its host's kernel, and logs a little of what it sees there. */
function withoutThisMachine(events: StoredEvent[], home: string): StoredEvent[] {
  const masker = new Masker();
  const commandLine = readFileSync('/proc/cmdline', 'utf8');
  for (const value of [hostname(), release(), commandLine, ROOT, home, `${homedir()}/.local`])
    masker.remember(value, 'variable');
  // The image names the package mirror that it was built from.
  const chunks = events.filter(({ type }) => type === 'log');
  const text = chunks.map(({ data }) => atob(String(data))).join('');
  for (const host of text.match(/(?<=https?:\/\/)[\w.-]+/g) ?? []) masker.remember(host, 'variable');
  // Only the logs: the user-data is the lesson's own, and its damage is what some lessons show.
  const logs = redactEvents(chunks, masker).events;
  return events.map((event) => (event.type === 'log' ? (logs.shift() as StoredEvent) : event));
}

const named = process.argv.slice(2).map((folder) => resolve(folder));
const home = mkdtempSync(join(tmpdir(), 'firstboot-lessons-'));
try {
  for (const folder of named.length > 0 ? named : readdirSync(LESSONS).map((name) => join(LESSONS, name)))
    await record(folder, home);
} finally {
  rmSync(home, { recursive: true, force: true });
}
