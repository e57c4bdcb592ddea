import { expect, test } from 'vitest';
import { readHosts } from './hosts-file.ts';

const HOSTS = ['web-1', 'admin@10.0.0.2:2222', '[2001:db8::1]:22'];

test.for([
  ['plain', HOSTS.join('\n')],
  ['with CRLF and a byte order mark', `\uFEFF${HOSTS.join('\r\n')}\r\n`],
  ['with comments and blank lines', `# web\n\n  ${HOSTS.join('\t# one more\n')}\n\n`],
  ['with each host twice', [...HOSTS, ...HOSTS].join('\n')],
])('a hosts file %s', ([, text]) => {
  expect(readHosts(text, 'hosts')).toEqual(HOSTS);
});

test.for(['a b', 'a,b', '[web]', '-oProxyCommand=x', '"web-2"'])('%s is refused by its line', (line) => {
  expect(() => readHosts(`web-1\n${line}\n`, 'hosts')).toThrow(/^hosts:2: /);
});

test('no host, and too many, are refused', () => {
  expect(() => readHosts('# none yet\n', 'hosts')).toThrow('lists no host');
  const many = Array.from({ length: 1001 }, (_, index) => `web-${index}`).join('\n');
  expect(() => readHosts(many, 'hosts')).toThrow('more than 1000');
});
