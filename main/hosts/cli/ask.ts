import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import type { AskPassphrase } from '../../ssh/identities.ts';
import { say } from './output.ts';

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Null if the user ends the input or presses Ctrl-C. */
export async function askLine(question: string): Promise<string | null> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return await Promise.race([
      terminal.question(question).catch(() => null),
      once(terminal, 'close').then(() => null),
    ]);
  } finally {
    terminal.close();
  }
}

export async function askSecret(message: string): Promise<string | undefined> {
  const { default: password } = await import('@inquirer/password');
  return password({ message }, { output: process.stderr }).catch(() => undefined);
}

/** Anything but a yes is a no. */
export async function confirm(lines: string[], question: string): Promise<boolean> {
  for (const line of lines) say('', line);
  return /^y(?:es)?$/i.test((await askLine(`${question} [y/N] `))?.trim() ?? '');
}

/** Asks once for each key, however many hosts use it. */
export function passphraseAsker(): AskPassphrase {
  const answers = new Map<string, string>();
  return async (keyFile) => {
    const known = process.env['FIRSTBOOT_KEY_PASSPHRASE'] ?? answers.get(keyFile);
    if (known !== undefined || !process.stdin.isTTY) return known;
    const answer = await askSecret(`Passphrase for ${keyFile}:`);
    if (answer !== undefined) answers.set(keyFile, answer);
    return answer;
  };
}
