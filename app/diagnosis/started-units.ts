import { toText } from '../userdata/bytes.ts';
import type { SourceFile } from '../userdata/source.ts';

export async function findStartedUnits(
  files: SourceFile[],
): Promise<{ startsAny: boolean; names: string[] }> {
  const text = files.map(({ bytes }) => toText(bytes)).join('\n');
  const starts = [...text.matchAll(/\bsystemctl +(?:start|restart|enable +--now) +([\w@.-]+)/g)];
  return { startsAny: starts.length > 0, names: starts.map(([, name = '']) => name) };
}
