import { expect, test } from 'vitest';
import { defineProgram } from './program.ts';
import { suggest } from './suggest.ts';

const program = defineProgram(async () => {});

test.each<[string, string[] | 'files']>([
  ['de', ['decode', 'destroy']],
  ['--v', ['--version']],
  ['help la', ['launch']],
  ['export ', ['project', 'run', 'help']],
  ['group re', ['resize']],
  ['group --prov', ['--provider']],
  ['group --provider ', ['aws', 'google']],
  ['launch --off', ['--offline']],
  ['launch --he', ['--help']],
  ['launch a.yaml --fault d', ['drop', 'double-base64']],
  ['launch --gzip=a', ['auto', 'always']],
  ['launch --gzip=auto ', 'files'],
  ['launch --rm=', []],
  ['launch --rm a.yaml ', 'files'],
  ['launch --region ', []],
  ['launch --check --gzip ', 'files'],
  ['launch -- --r', 'files'],
  ['watch -i ', 'files'],
  ['watch --expect=', 'files'],
  ['watch ', []],
  ['explain a.log ', 'files'],
  ['replay ', 'files'],
  ['decode - ', []],
  ['bake ', []],
  ['bake launch ', 'files'],
  ['catalog --provider aws s', ['sizes']],
  ['catalog sizes s', []],
  ['accounts add v', ['vultr']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['nonsense ', []],
])('"firstboot %s" is completed with %j', (line, expected) => {
  const suggestion = suggest(program, line.split(' '));
  expect(suggestion === 'files' ? suggestion : suggestion.map(({ word }) => word)).toEqual(expected);
});
