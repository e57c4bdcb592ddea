import { fstatSync, writeFileSync } from 'node:fs';
import { stripVTControlCharacters, styleText } from 'node:util';
import { cannot } from '../../store/system-errors.ts';

type Style = Parameters<typeof styleText>[0];

// Node's own pattern leaves pieces of some, such as systemd's colours with colons in them.
const CONTROL_SEQUENCE =
  // oxlint-disable-next-line no-control-regex -- Control characters are what it is for.
  /\u001b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\u0007\u001b\n]{0,512}(?:\u0007|\u001b\\))/g;

/** Text from a file or a guest must not be able to move the cursor, retitle the window or forge a verdict. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.replace(CONTROL_SEQUENCE, '')).replace(
    /\r?\n|[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (match) => (match.endsWith('\n') ? '\n' : '\ufffd'),
  );
}

/** Colours only a terminal that wants colour. The text is made safe first. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors()
    ? styleText(style, printable(text), { validateStream: false })
    : printable(text);
}

/** A line of progress. `lead` is written as it is, so it may be painted. */
export function say(lead: string, text = ''): void {
  process.stderr.write(`${lead}${printable(text)}\n`);
}

/** A line of the result. `lead` is written as it is, so it may be painted. */
export function print(lead: string, text = ''): void {
  writeResult(`${lead}${printable(text)}\n`);
}

/** Exact bytes for a pipe or a file, and harmless text for a terminal. */
export function printBytes(bytes: Uint8Array): void {
  writeResult(process.stdout.isTTY ? printable(Buffer.from(bytes).toString()) : bytes);
}

export function printJson(document: unknown): void {
  // JSON leaves the C1 controls as they are, and some terminals obey them.
  const text = JSON.stringify(document, null, 2).replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
  writeResult(`${text}\n`);
}

export function indented(text: string, indent: string): string {
  return text.replace(/^/gm, indent);
}

export function warn(message: string): void {
  say(`${paint('yellow', 'warning:')} `, message);
}

/** The first row has the headings. */
export function printTable(rows: string[][]): void {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of rows)
    print(
      '',
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

/** To a file, Node's stream writes what fits and says nothing of the rest. */
function writeResult(content: string | Uint8Array): void {
  const { fd } = process.stdout;
  if (!fstatSync(fd).isFile()) return void process.stdout.write(content);
  try {
    writeFileSync(fd, content);
  } catch (error) {
    process.stdout.emit('error', cannot('write', 'standard output', error));
  }
}
