import { describe } from 'vitest';
import { inGuest, launch, test } from '../support/guest.ts';

/** Each is run by dash and by bash, and prints whatever tracing might disturb. */
const PORTABLE = [
  'false\necho "status $?"\n(exit 7); echo "status $?"\nfalse\nif [ $? -eq 1 ]; then echo kept; fi\nexit 4',
  'set -e\nfalse || echo fallback\n[ -f /none ] && echo no\n! true\n{ false && true; }\necho alive\nls /none\necho dead',
  'set -eu\nf() { [ -f /none ] && echo no; }\nf || echo "f $?"\ng() { false; echo ignored; }\ng && echo tested\nf\necho dead',
  'set -x\na=1\necho "$a"\nfalse\nfor i in 1 2; do echo $i; done',
  'cat <<EOF | tr a b; echo after\naaa\nEOF\nread -r line <<\'X\'\n$HOME\nX\necho "$line"\ncat\nprintf \'a\\nb\\n\' | while read -r x; do echo "got $x"; done',
  'echo \\\n  long # comment\n\nmissing-one\nf() {\n  missing-two\n}\nf\necho x >/none/x\necho "${UNSET?}"',
  'set -- a "b c"\nIFS=1\ncase $1 in a) echo "$# $2";; *) ;; esac\nset -a\nA=1\nenv | grep -c ^_f\necho $-\ntrap \'echo "left with $?"\' EXIT\nsleep 0 &\nwait "$!"\nfalse',
  'n=0\nwhile [ $n -lt 300 ]; do n=$((n + 1)); [ $n -gt 1 ] && continue; echo first; done\necho $n\nexec 2>&1 </dev/null\nexec sh -c "exit 9"',
];
const BASH_ONLY = [
  'false | true\necho "${PIPESTATUS[@]}"\necho a b\necho "$_"\n[[ a == b ]]; echo $? $LINENO\n(( 0 )); echo $?',
  'set -Eeo pipefail\ntrap \'echo "ERR $? on $LINENO: $BASH_COMMAND"\' ERR\nf() { false; }\nfalse && true\nf\necho dead',
  'f() { false; echo "in f $?"; }\nexport -f f\nbash -c f\ndeclare -f f\nmapfile -t a < <(printf "1\\n2\\n")\necho "${a[1]}"',
];
const RUNCMD = `#cloud-config
runcmd:
  - x='café ✓'
  - [echo, "it's", $x]
  - |
    if true; then
      missing-three
    fi
  - echo "$? $x"
  - cd /tmp && pwd
  - exit 5
`;

describe.concurrent('--trace', () => {
  test('changes neither output, error messages nor exit statuses', async ({ desk, expect }) => {
    const scripts = [
      ...PORTABLE.flatMap((body) => [`#!/bin/sh\n${body}\n`, `#!/bin/bash\n${body}\n`]),
      ...BASH_ONLY.map((body) => `#!/bin/bash\n${body}\n`),
    ];
    const files = [
      ...scripts.map((text, index) => desk.write(`${index}.sh`, text)),
      desk.write('run.yaml', RUNCMD),
    ];
    const observe = async (flags: string[]) => {
      const { json: run } = await desk.json([
        'launch',
        ...files,
        '--offline',
        '--force',
        '--timeout=90',
        ...flags,
      ]);
      const output = await inGuest(
        run.id,
        "sed -n \"/running 'modules:final'/,/WARNING/p\" /var/log/cloud-init-output.log | sed '1d;$d'",
      );
      const statuses = await inGuest(run.id, "grep -A1 '^Command: ' /var/log/cloud-init.log");
      return { run, output, statuses };
    };
    const plain = await observe([]);
    const traced = await observe(['--trace']);

    expect(plain.output).toContain('runcmd: 5: missing-three: not found');
    expect(plain.statuses).toContain('Exit code: 9');
    expect(traced.output).toBe(plain.output);
    expect(traced.statuses).toBe(plain.statuses);
    expect(plain.run.trace).toEqual([]);
    expect(new Set(traced.run.trace.map(({ file }) => file))).toEqual(new Set(files));
    expect(traced.run.delivery.status).toBe('verified');
  });

  test('finds a command that fails in silence, and times each one', async ({ desk, expect }) => {
    const config =
      '#cloud-config\nruncmd:\n  - sleep 0.3\n  - test -f /none || true\n  - grep -q none /etc/hostname\n  - echo done\n';
    const { json: run } = await launch(desk, config, ['--trace', '--image=debian-12']);

    expect(run.trace.map(({ line, exitCode }) => [line, exitCode])).toEqual([
      [3, 0],
      [4, 0],
      [5, 1],
      [6, 0],
    ]);
    expect(run.trace[0].durationMs).toBeGreaterThanOrEqual(290);
    expect(run).toMatchObject({ verdict: 'degraded', causes: [{ code: 'command-failed', line: 5 }] });
  });

  test('names the line at which set -e ended a script', async ({ desk, expect }) => {
    const script = '#!/bin/sh -e\nmkdir -p /srv/a\ngrep -q none /etc/hostname\ntouch /srv/a/b\n';
    const { json: run } = await launch(desk, script, ['--trace']);

    expect(run).toMatchObject({ verdict: 'failed', causes: [{ code: 'script-failed', line: 3 }] });
    expect(run.trace.at(-1)).toMatchObject({ line: 3, exitCode: 1 });
  });
});
