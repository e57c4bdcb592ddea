// What only shows at a real terminal: completion in real shells, and colour.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import which from 'which';
import { CLI } from '../support/cli.ts';
import type { Desk } from '../support/cli.ts';
import { test } from '../support/guest.ts';
import { LESSONS } from '../support/recordings.ts';

// oxlint-disable-next-line no-control-regex -- A colour starts with a control character.
const COLOUR = /\u001b\[[\d;]*m/;
const START_OF_LINE = '\u0001';

/** What is typed before Tab, and the words of the line after it. */
const COMPLETIONS = [
  ['lau', 'launch'],
  ['group res', 'group resize'],
  ['launch --offl', 'launch --offline'],
  ['launch --fault dr', 'launch --fault drop'],
  ['launch --provider=vu', 'launch --provider=vultr'],
  ['launch --gzip=never --provider=io', 'launch --gzip=never --provider=ionos'],
  ['accounts add dig', 'accounts add digitalocean'],
  ['check we', 'check web site é.yaml'],
  ['watch --expect=we', 'watch --expect=web site é.yaml'],
  ['launch --region we', 'launch --region we'],
] as const;

test.beforeEach(({ desk, skip }) => {
  skip(
    process.platform !== 'linux' || !which.sync('script', { nothrow: true }),
    "util-linux's script is missing",
  );
  chmodSync(desk.write('bin/firstboot', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`), 0o755);
  desk.write('web site é.yaml', '#cloud-config\nruncmd: 1\n');
});

function atTerminal(desk: Desk, command: string, env: Record<string, string> = {}) {
  return execa('script', ['--quiet', '--command', command, '/dev/null'], {
    cwd: desk.folder,
    extendEnv: false,
    env: {
      ...desk.env,
      PATH: `${join(desk.folder, 'bin')}${delimiter}${process.env['PATH']}`,
      HOME: desk.folder,
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      ...env,
    },
  });
}

describe('Tab completes commands, flags, choices and files', () => {
  test.for([
    ['bash', 'sourced', 'bash --norc', 'eval "$(firstboot completion bash)"'],
    ['zsh', 'sourced', 'zsh -f', 'autoload compinit; compinit -u; source <(firstboot completion zsh)'],
    [
      'zsh',
      'from its fpath',
      'zsh -f',
      'firstboot completion zsh > bin/_firstboot; fpath+=($PWD/bin); autoload compinit; compinit -u',
    ],
  ] as const)('in %s, %s', async ([name, , command, setUp], { desk, skip }) => {
    skip(!which.sync(name, { nothrow: true }), `${name} is not installed`);
    const shell = atTerminal(desk, command);
    // Each completed line becomes the arguments of an echo, so nothing is launched.
    const lines = COMPLETIONS.map(([typed]) => `firstboot ${typed}\t${START_OF_LINE}echo >>lines `);
    shell.stdin.write([setUp, ...lines, 'exit\n'].join('\n'));
    await shell;
    expect(readFileSync(join(desk.folder, 'lines'), 'utf8').trimEnd().split('\n')).toEqual(
      COMPLETIONS.map(([, completed]) => `firstboot ${completed}`),
    );
  });

  test('in fish', async ({ desk, skip }) => {
    skip(!which.sync('fish', { nothrow: true }), 'fish is not installed');
    const asks = COMPLETIONS.map(([typed]) => `echo (complete -C 'firstboot ${typed}')`);
    desk.write('ask.fish', ['firstboot completion fish | source', ...asks].join('\n'));
    await atTerminal(desk, 'fish --no-config ask.fish > lines');
    const answers = readFileSync(join(desk.folder, 'lines'), 'utf8').split('\n');
    const lines = COMPLETIONS.map(([typed], index) =>
      typed.replace(/\S+$/, (word) => answers[index]?.split('\t')[0] || word),
    );
    expect(lines).toEqual(COMPLETIONS.map(([, completed]) => completed));
  });
});

describe('NO_COLOR turns off the colours', () => {
  test.for([
    ['findings', 'check web*.yaml'],
    ['an error', 'check missing.yaml'],
    [
      "a run's progress, logs and verdict",
      `replay '${LESSONS}/8-failure-that-says-done/recording.ndjson.gz' -v --speed 1000`,
    ],
  ])('of %s', async ([, args], { desk }) => {
    expect((await atTerminal(desk, `firstboot ${args}`)).stdout).toMatch(COLOUR);
    expect((await atTerminal(desk, `firstboot ${args}`, { NO_COLOR: '1' })).stdout).not.toMatch(COLOUR);
    expect((await atTerminal(desk, `firstboot ${args} 2>&1 | cat`)).stdout).not.toMatch(COLOUR);
  });

  test('of the prompt for a secret', async ({ desk }) => {
    const prompt = async (env: Record<string, string>) => {
      const asking = atTerminal(desk, 'firstboot accounts add vultr work', env);
      asking.stdout.once('data', () => asking.stdin.write('\u0003'));
      return (await asking).stdout;
    };
    expect(await prompt({})).toMatch(COLOUR);
    const plain = await prompt({ NO_COLOR: '1' });
    expect(plain).toContain('? ');
    expect(plain).not.toMatch(COLOUR);
  });
});
