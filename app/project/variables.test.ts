import { expect, test } from 'vitest';
import { toText } from '../userdata/bytes.ts';
import { fillVariables } from './variables.ts';

const VALUES = { port: '80', tricky: '$& @var{port}', empty: '' };

test.each([
  ['a.sh', 'listen @var{port};', 'listen 80;', []],
  ['a.sh', '${port} {{ port }} $port user@var', '${port} {{ port }} $port user@var', []],
  ['a.sh', '@@var{port}', '@var{port}', []],
  ['a.sh', '@var{tricky}@var{empty}', '$& @var{port}', []],
  ['a.sh', '\n@var{host} @var{constructor}', '\n@var{host} @var{constructor}', ['host:2', 'constructor:2']],
  ['a.tftpl', '${port} ${ port } $port', '80 80 $port', []],
  ['a.tftpl', '$${HOME} %%{http_code} $$', '${HOME} %{http_code} $$', []],
  ['a.tftpl', '${host}', '${host}', ['host:1']],
  ['a.tftpl', '${upper(port)}\n%{ if port }', '${upper(port)}\n%{ if port }', ['null:1', 'null:2']],
])('%s: %j becomes %j', (name, text, expected, gaps) => {
  const { file, unfilled } = fillVariables({ name, bytes: Buffer.from(text) }, VALUES);
  expect(toText(file.bytes)).toBe(expected);
  expect(unfilled.map((gap) => `${gap.name}:${gap.line}`)).toEqual(gaps);
});

test('binary content is left alone', () => {
  const file = { name: 'a', bytes: Buffer.from('\xff@var{port}', 'latin1') };
  expect(fillVariables(file, VALUES).file).toBe(file);
});

test('values cannot grow a file past the size limit', () => {
  const file = { name: 'a', bytes: Buffer.from('@var{big}'.repeat(9000)) };
  expect(() => fillVariables(file, { big: 'a'.repeat(2 ** 20) })).toThrow('larger than 8 MiB');
});
