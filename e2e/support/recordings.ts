// Recordings for tests that need no guest: the lessons' real boots, and one of them with secrets planted in it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { StoredEvent } from '../../app/share/redact.ts';

export const LESSONS = fileURLToPath(new URL('../../assets/lessons', import.meta.url));

export const PLANTED = {
  password: 'plum-Tr0mbone-41',
  token: `ghp_${'Zq7'.repeat(12)}`,
  keyLine: 'b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW',
  keyEnd: 'Qy4PlantedKeyEnd',
  variable: 'quince jam 77',
  address: '203.0.113.77',
  address6: '2001:db8:5::77',
  inBase64Part: 'walnut-Oboe-52',
  inGzipPart: 'damson-Viola-63',
  inGuestCopy: 'medlar-Flute-74',
  inCheckOutput: 'sloe-Cornet-85',
  onlyInLog: 'rowan-Tuba-96',
};
export const HOSTILE =
  '</pre><script>document.title="owned"</script><img src=x onerror="document.title=1">``` @all';

export const SECRET_CONFIG = `#cloud-config
password: ${PLANTED.password}
write_files:
  - path: /root/.ssh/id
    content: |
      -----BEGIN OPENSSH PRIVATE KEY-----
      ${PLANTED.keyLine}
      ${PLANTED.keyEnd}
      -----END OPENSSH PRIVATE KEY-----
runcmd:
  - register ${PLANTED.token} at ${PLANTED.address} ${PLANTED.address6}
  - activate "${PLANTED.variable}"
`;

function base64(content: string | Uint8Array): string {
  return Buffer.from(content).toString('base64');
}

function encodedPart(type: string, content: string | Uint8Array): string {
  const body = base64(content).replace(/.{76}/g, '$&\n');
  return `--PARTS\nContent-Type: ${type}\nContent-Transfer-Encoding: base64\n\n${body}\n`;
}

export const SECRET_MIME = `Content-Type: multipart/mixed; boundary="PARTS"\nMIME-Version: 1.0\n
${encodedPart('text/cloud-config', SECRET_CONFIG)}
${encodedPart('text/x-shellscript', `#!/bin/sh\necho harmless\nDB_PASSWORD=${PLANTED.inBase64Part}\n`)}
${encodedPart('application/x-gzip', gzipSync(`#!/bin/sh\necho 'ann:${PLANTED.inGzipPart}' | chpasswd\n`))}
--PARTS--\n`;

export function lessonEvents(lesson: string): StoredEvent[] {
  const text = gunzipSync(readFileSync(join(LESSONS, lesson, 'recording.ndjson.gz'))).toString();
  return parseLines(text);
}

export function parseLines(text: string): StoredEvent[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export function toLines(events: object[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}

/** Its id is `planted`. Its output ends with every secret, bare and in chunks of seven bytes. */
export function plantedEvents(): StoredEvent[] {
  const bare = Object.values(PLANTED).join('\n');
  const output = Buffer.from(`${bare}\nGenerated api_key=${PLANTED.onlyInLog}\n${HOSTILE}\nThe last line\n`);
  const changes: Record<string, (event: StoredEvent) => object> = {
    started: () => ({
      id: 'planted',
      files: [{ name: 'secret.mime', data: base64(SECRET_MIME) }],
      payload: base64(gzipSync(SECRET_MIME)),
      secrets: [PLANTED.variable],
    }),
    created: () => ({ host: PLANTED.address }),
    delivery: () => ({ data: base64(base64(gzipSync(`${SECRET_CONFIG}token: ${PLANTED.inGuestCopy}\n`))) }),
    check: () => ({ output: `PGPASSWORD=${PLANTED.inCheckOutput} was refused\n${HOSTILE}` }),
    verdict: ({ causes }) => ({
      causes: (causes as object[]).map((cause) => ({
        ...cause,
        message: `\`login ${PLANTED.password}\` failed, as did \`${PLANTED.token.slice(0, 20)}…\` ${HOSTILE}`,
        evidence: bare,
      })),
    }),
  };
  return lessonEvents('8-failure-that-says-done').flatMap((event) => {
    const chunks = Array.from(
      { length: event.type === 'settled' ? Math.ceil(output.length / 7) : 0 },
      (_, index) => ({
        type: 'log',
        at: event['at'],
        source: 'output',
        generation: 1,
        offset: index * 7,
        data: base64(output.subarray(index * 7, index * 7 + 7)),
      }),
    );
    return [...chunks, { ...event, ...changes[event.type]?.(event) }];
  });
}

/** The names of the planted secrets whose start can be read from `text`, under any base64 and gzip. */
export function leaksIn(text: string): string[] {
  const readable = everythingIn(text, 0);
  return Object.entries(PLANTED)
    .filter(([, secret]) => readable.includes(secret.slice(0, 12)))
    .map(([name]) => name);
}

export function joinedLogs(events: StoredEvent[]): string {
  const chunks = events.filter(({ type }) => type === 'log');
  return Buffer.concat(chunks.map(({ data }) => Buffer.from(String(data), 'base64'))).toString();
}

function everythingIn(text: string, depth: number): string {
  const runs = depth < 5 ? (text.match(/(?:[A-Za-z\d+/]{60,}\n *)*[A-Za-z\d+/]{2,}=*/g) ?? []) : [];
  const inside = runs
    .filter(({ length }) => length >= 16)
    .map((run) => Buffer.from(run, 'base64'))
    // A flush of 2 gives what there is of a stream that is cut off.
    .map((bytes) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes, { finishFlush: 2 }) : bytes));
  return [text, ...inside.map((bytes) => everythingIn(bytes.toString('latin1'), depth + 1))].join('\n');
}
