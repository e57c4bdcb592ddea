import type { Boot, LogDigest } from './digest-types.ts';
import { readFailureSign } from './failure-signs.ts';
import type { FailureSign } from './failure-signs.ts';

const LIMITS = { recent: 6, signs: 400, signsPerProgram: 20 };

const PYTHON_FRAME =
  /^ {2}File "(?!\/usr\/lib|\/usr\/bin\/cloud-init|[^"]*-packages\/|<frozen)([^"]+)", line (\d+)/;
const PYTHON_EXCEPTION = /^[\w.]+(?:Error|Exception)\b/;
// oxlint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;]*[mK]/g;

/** A copy, because a slice would keep its whole chunk in memory. */
export function detach(latin1: string, encoding: 'latin1' | 'utf8' = 'utf8'): string {
  return Buffer.from(latin1, 'latin1').toString(encoding);
}

/** One line that a command printed, still one character to a byte. */
export function digestOutput(digest: LogDigest, boot: Boot, text: string): void {
  if (text === '' || text.startsWith('ci-info: ')) return;
  if (text.startsWith('Traceback ('))
    digest.isTracebackLogged = /\b(?:ERROR|WARNING|CRITICAL)\b/.test(digest.recent.at(-1)?.text ?? '');
  if (digest.recent.push({ line: digest.newlines, text }) > LIMITS.recent) digest.recent.shift();
  if (text.startsWith(' ')) {
    const [, path, line] = PYTHON_FRAME.exec(text) ?? [];
    if (path && !digest.isTracebackLogged) digest.frame = { path: detach(path), line: Number(line) };
    return;
  }
  const { frame } = digest;
  digest.frame = null;
  if (!/: | failed|Abort\.|^Cannot /.test(text)) return;
  const shown = text.slice(text.lastIndexOf('\r') + 1).replace(COLOUR, '');
  const sign =
    frame && PYTHON_EXCEPTION.test(shown) ? { program: 'python', script: frame } : readFailureSign(shown);
  if (sign) addSign(boot, sign, detach(shown), digest.newlines);
}

function addSign({ signs }: Boot, { program, script }: FailureSign, text: string, line: number): void {
  const alike = signs.filter((other) => other.program === program);
  const same = alike.find((other) => withoutTimes(other.text) === withoutTimes(text));
  if (same) {
    same.times += 1;
    return;
  }
  // The first ones say how the trouble began, and the latest may be what ended the script.
  const crowd = alike.length >= LIMITS.signsPerProgram ? alike : signs.length >= LIMITS.signs ? signs : null;
  const dropped = crowd?.[Math.floor(crowd.length / 2)];
  if (dropped) signs.splice(signs.indexOf(dropped), 1);
  signs.push({
    program: detach(program),
    script: script && { ...script, path: detach(script.path) },
    line,
    text,
    times: 1,
  });
}

function withoutTimes(text: string): string {
  return text.replace(/after \d+ ms|^\d{4}-\d\d-\d\d [\d:]+/, '');
}
