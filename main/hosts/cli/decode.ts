import { isUtf8 } from 'node:buffer';
import { formatBytes } from '../../../app/contract/wording.ts';
import { refused } from '../../../app/errors.ts';
import { asBuffer, isBlank } from '../../../app/userdata/bytes.ts';
import { decode } from '../../../app/userdata/decode.ts';
import type { Decoded } from '../../../app/userdata/decode.ts';
import { guestName } from '../../../app/userdata/parts.ts';
import { readInput } from '../../inputs/read-input.ts';
import { usage } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { paint, print, printBytes, printJson, say } from './output.ts';

export async function run(path: string, flags: JsonFlag): Promise<number> {
  const [file, ...others] = (await readInput(path)).files;
  if (!file || others.length > 0)
    throw usage(`${path} is a project of several parts, which are plain files already.`);
  const decoded = await decode(file);
  const loss = decoded.problems.find(({ code }) => code === 'gzip-ruined' || code === 'gzip-damaged');
  if (loss && decoded.parts.length === 1) throw refused(loss.code, loss.message);

  if (flags.json) printJson({ ...decoded, parts: decoded.parts.map(describePart) });
  else printDecoded(decoded);
  return 0;
}

function describePart({ type, filename, content }: Decoded['parts'][number]): object {
  const encoding = isUtf8(content) ? 'utf-8' : 'base64';
  return { type, filename, bytes: content.length, encoding, content: asBuffer(content).toString(encoding) };
}

function printDecoded({ layers, problems, parts }: Decoded): void {
  say(
    `Layers: ${layers.map(({ kind, bytes }) => `${kind} (holds ${formatBytes(bytes)})`).join(' → ') || 'none'}`,
  );
  for (const { code, message } of problems) say(`${paint('yellow', `${code}:`)} `, message);
  if (parts.every(({ content }) => isBlank(content))) say('The content is empty.');
  parts.forEach((part, index) => {
    if (parts.length > 1) print(index > 0 ? '\n' : '', `==> ${guestName(part, index)} (${part.type}) <==`);
    printBytes(part.content);
  });
}
