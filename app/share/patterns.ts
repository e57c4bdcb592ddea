// What a secret looks like. The text has one character to a byte, so `\s` would match inside UTF-8.
import type { SecretKind } from '../contract/share.ts';

export interface Found {
  start: number;
  end: number;
  kind: SecretKind;
}

const PASSWORD_NAME = String.raw`(?<!no|ch|lock_|/)pass(?:word|wd|phrase)|[_-]pass|_pwd|\bpsk`;
const TOKEN_NAME = String.raw`secret|token|(?:api|access|auth|private|secret|activation|license)[_-]?key`;
const WORD = String.raw`[^ \t\r\n"'\x60;&]`;
const QUOTED = String.raw`\\?"((?:[^"\\\n]|\\[^"\n]|\\"(?=[^\n"]{0,256}")){1,4096})\\?"|'((?:[^'\n]|''){1,4096})'`;
const VALUE = `(?:${QUOTED}|(${WORD}+))`;

/** In a shell, an option, JSON, YAML, and a YAML block. */
function assignments(name: string): RegExp[] {
  return [
    String.raw`(?:${name})["']?[ \t]{0,8}=[ \t]{0,8}${VALUE}`,
    String.raw`(?:${name})(?<=--[\w-]{1,40})(?: +|', ')(?!-)${VALUE}`,
    String.raw`(?:${name})(?:\\?["'])?:(?:[ \t]{0,40}(?:${QUOTED})|[ \t]{1,40}(?![|>][-+]?\r?\n)([^ \t\r\n](?:(?! #|\\n|, \w+: | ?\}\r?$)[^\r\n])*))`,
    String.raw`(?:${name}): [|>][-+]?\r?\n(?<indent> +)([^\r\n]+(?:\r?\n\k<indent>[^\r\n]+){0,200})`,
  ].map((source) => new RegExp(source, 'dgim'));
}

/** The secret is the last group that took part, or else the whole match. */
const PATTERNS: [SecretKind, RegExp[]][] = [
  [
    'private-key',
    [
      /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:([^]{0,16384}?)-----END|([\w+/=\\ \t\r\n]+))/dg,
    ],
  ],
  [
    'token',
    [
      /\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{22,}|gl(?:pat|rt)-[\w-]{20,}|do[por]_v1_\w{40,}|xox[abprs]-[\w-]{10,}|tskey-[\w-]{16,}|hvs\.[\w-]{24,}|[sr]k_live_\w{16,}|AIza[\w-]{35}|ya29\.[\w.-]{20,}|SWMTKN-[\w-]{20,}|K10[0-9a-f]{64}::[\w:.]+|eyJ[\w-]{8,4096}\.[\w-]{8,8192}\.[\w-]{8,})/dg,
      /hooks\.slack\.com\/services\/([\w/]+)/dg,
      /(?:authorization["']?: ?["']?(?:bearer|basic|token)|\bbearer(?= [\w.~+/=-]{16})) ([\w.~+/=-]+)/dgi,
      ...assignments(TOKEN_NAME),
    ],
  ],
  [
    'password',
    [
      /\$(?:[1567y]|2[aby]|gy|apr1|argon2id?)\$[\w./$=,+]{8,}/dg,
      /:\/\/[\w.%-]{0,64}:([^ \t\r\n@/]{1,256})@/dg,
      new RegExp(String.raw`(?:identified by|(?:with|encrypted) password) (?:${QUOTED})`, 'dgi'),
      new RegExp(String.raw`(?:sshpass -p ?|\b(?:mysql|mariadb)\w* [^\n]{0,200}?(?<= )-p)${VALUE}`, 'dg'),
      new RegExp(String.raw`\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ?["']?[\w.@-]{1,64}:(${WORD}+)`, 'dg'),
      /(?:echo|printf) [^\n:|]{1,80}:([^\n]{1,256}?)(?:\\n)?["']? *\| *(?:sudo )?chpasswd/dg,
      /echo ["']?([^\n]{1,256}?)["']? *\| *(?:sudo )?passwd --stdin/dg,
      /chpasswd *<<< *["']?[\w.-]{1,64}:([^\n"']+)/dg,
      ...assignments(PASSWORD_NAME),
    ],
  ],
];

// Lines of `user:password`: chpasswd's list or here-document, and the random ones that cloud-init prints.
const ACCOUNT_LIST =
  /(?:chpasswd:[^]{0,200}?list:|chpasswd *<<|following 'random' passwords)[^\n]*\n+(?:[^\n]{0,80}?[\w.-]:[^ \r\n][^\n]*(?:\n|$)){1,200}/g;
const ACCOUNT =
  /(?:list: *\[?|^(?:[^\n]{0,60}\]: )?[ \t-]{0,80})["']?[\w.-]{1,256}:([^ \r\n][^\r\n]*?)["']?\]?\r?$/dgm;
/** A switch, a path, a reference to a value, or what is masked already. */
const NO_SECRET =
  /^(?:(?:true|false|yes|no|null|none|R|RANDOM|\*+|\$[A-Z_][A-Z\d_]*|\$[a-z_]+)$|\$[({]|@var\{|\{\{|\/(?:etc|run|var|root|home|opt|srv)\/)/;

const IPV4 = /(?<![\w.])(\d{1,3})\.(\d{1,3})\.\d{1,3}\.\d{1,3}(?!\w|\.\d)|(?<=\bec2-)\d{1,3}(?:-\d{1,3}){3}/g;
const GLOBAL_IPV6 = /(?<![\w:])[23][\da-f]{3}(?::[\da-f]{0,4}){2,7}/gi;

export function findSecrets(text: string): Found[] {
  const found: Found[] = [];
  const add = (kind: SecretKind, match: RegExpMatchArray, offset: number): void => {
    const [start, end] = match.indices?.findLast((range) => range !== undefined) ?? [0, 0];
    const value = text.slice(offset + start, offset + end);
    if (!NO_SECRET.test(value) && !/^(?:true|false|none)\b/i.test(value))
      found.push({ start: offset + start, end: offset + end, kind });
  };
  for (const [kind, patterns] of PATTERNS)
    for (const pattern of patterns) for (const match of text.matchAll(pattern)) add(kind, match, 0);
  for (const list of text.matchAll(ACCOUNT_LIST))
    for (const match of list[0].matchAll(ACCOUNT)) add('password', match, list.index);
  return found;
}

export function findAddresses(text: string): Found[] {
  return [
    ...[...text.matchAll(IPV4)].filter(([, first, second]) => !isLocal(Number(first), Number(second))),
    // A time that follows a year has colons too.
    ...[...text.matchAll(GLOBAL_IPV6)].filter(([all]) => all.includes('::') || all.split(':').length === 8),
  ].map(({ index, 0: all }) => ({ start: index, end: index + all.length, kind: 'address' }));
}

/** Private, loopback, link-local and multicast addresses, and netmasks. */
function isLocal(first: number, second: number): boolean {
  return (
    [0, 10, 127].includes(first) ||
    first >= 224 ||
    (first === 100 && second >= 64 && second < 128) ||
    (first === 169 && second === 254) ||
    (first === 172 && second >= 16 && second < 32) ||
    (first === 192 && second === 168)
  );
}
