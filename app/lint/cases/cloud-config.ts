import { gzipSync } from 'node:zlib';
import { config, file, fixed, flagged, runcmd, user } from './case.ts';
import type { Case } from './case.ts';

const PACKED = gzipSync('hello\n').toString('base64');

const YAML = [
  flagged('yaml-syntax', 'error', config('runcmd:\n  - id\n⟦ │  ⟧- date')),
  flagged('yaml-syntax', 'error', config('final_message: "done⟦│"⟧\nhostname: web')),
  flagged('yaml-syntax', 'error', runcmd('⟦│test -d /; ⟧[ -f /x ] && id')),
  flagged('yaml-syntax', 'error', runcmd('⟦"grep \\d /x"│grep \\d /x⟧')),
  flagged('yaml-syntax', 'error', config('hostname: web\n⟦---│⟧\nlocale: C')),
  flagged('yaml-syntax', 'error', config('password: ⟦*│⟧$6$x')),
  fixed('yaml-syntax', 'error', runcmd("⟦echo a: b: c│'echo a: b: c'⟧")),
  fixed('yaml-syntax', 'error', file('path:⟦\u00a0│ ⟧/a\ncontent: b')),
  fixed('yaml-syntax', 'error', config('locale: C\nhostname:⟦\u00a0│ ⟧web\nfqdn: web.test')),
  fixed('yaml-tab', 'error', config('runcmd:\n⟦\t│  ⟧- id')),
  flagged('not-a-mapping', 'error', config('⟦- │⟧hostname: web')),
  flagged('not-a-mapping', 'error', config('package_update:⟦│ ⟧true')),
  flagged('duplicate-key', 'error', config('runcmd: [id]\n⟦runcmd│bootcmd⟧: [date]')),
  flagged('duplicate-key', 'error', file('path: /a\n⟦path│content⟧: /b')),
  flagged('duplicate-key', 'warning', config('hostname: web\n⟦hostname│fqdn⟧: web')),
  fixed('value-changes-type', 'error', runcmd("[echo, ⟦yes│'yes'⟧]")),
  fixed('value-changes-type', 'error', runcmd("[chmod, ⟦0755│'0755'⟧, /x]")),
  fixed('value-changes-type', 'error', runcmd("⟦true│'true'⟧")),
  fixed('value-changes-type', 'error', config("packages:\n  - [python3, ⟦3.10│'3.10'⟧]")),
  fixed('value-changes-type', 'error', config("hostname: ⟦no│'no'⟧")),
  fixed('value-changes-type', 'warning', runcmd("[sleep, ⟦5│'5'⟧]")),
  fixed('command-is-mapping', 'error', runcmd('⟦echo "a: b" > /x│\'echo "a: b" > /x\'⟧')),
  flagged('command-is-mapping', 'error', runcmd('[echo, ⟦{a: b}│"{a: b}"⟧]')),
  fixed('comment-cuts-value', 'error', runcmd('⟦echo "build #4" > /x│\'echo "build #4" > /x\'⟧')),
  fixed('lines-joined', 'warning', runcmd('⟦>│|⟧\n    mkdir /a\n    »touch /a/b')),
  flagged('lines-joined', 'error', runcmd('id\n⟦    │  ⟧- date')),
  flagged('lines-joined', 'error', runcmd('curl -O⟦ \\│⟧\n    »http://example.com/a')),
  flagged(
    'lines-joined',
    'warning',
    runcmd('apt-get install -y git\n    curl ⟦-O http://example.com/a│wget⟧'),
  ),
  fixed('lines-joined', 'error', file('path: /a\ncontent: ⟦>│|⟧\n  #!/bin/sh\n  id')),
  flagged('list-command-not-shell', 'error', runcmd('⟦[echo, a, ">", /x]│echo a > /x⟧')),
  flagged('list-command-not-shell', 'error', runcmd('[touch⟦│,⟧ /x]')),
  flagged('list-command-not-shell', 'warning', runcmd('[⟦ls│sh, -c⟧, $PWD]')),
  fixed('smart-quotes', 'error', config('hostname: ⟦“web”│"web"⟧')),
];

const SCHEMA = [
  fixed('unknown-key', 'error', config('⟦run_cmd│runcmd⟧: [id]')),
  fixed('unknown-key', 'error', config('⟦write-files│write_files⟧: [{path: /a}]')),
  fixed('unknown-key', 'error', file("path: /a\n⟦mode│permissions⟧: '0600'")),
  flagged('unknown-key', 'error', config('power_state:\n  mode: reboot\n⟦  │⟧runcmd: [id]')),
  flagged('unknown-key', 'error', file('path: /a\ncontent: |\n⟦│  ⟧port: 80')),
  flagged('unknown-key', 'warning', config('⟦colour│hostname⟧: blue')),
  flagged('unknown-key', 'warning', config('⟦network: {version: 2}│hostname: web⟧')),
  flagged('wrong-type', 'error', config('runcmd: ⟦id│[id]⟧')),
  flagged('wrong-type', 'error', config('»write_files:\n  ⟦│- ⟧path: /a')),
  flagged('wrong-type', 'warning', config('⟦bootcmd│runcmd⟧:\n  »- # id')),
  fixed('wrong-type', 'warning', config('package_update: ⟦"true"│true⟧')),
  fixed('invalid-value', 'error', config('power_state:\n  mode: ⟦rebot│reboot⟧')),
  flagged('invalid-value', 'warning', config('ssh_genkeytypes: [⟦│rsa⟧]')),
  flagged('invalid-value', 'error', config('packages:\n  - ⟦git curl│"@Development Tools"⟧')),
  fixed('invalid-value', 'error', config('timezone: America/New⟦ │_⟧York')),
  fixed('invalid-value', 'error', config('timezone: ⟦europe/berlin│Europe/Berlin⟧')),
  flagged('invalid-value', 'warning', config('timezone: ⟦Mars/Olympus│US/Pacific⟧')),
  flagged('invalid-value', 'error', file('path: /a\nowner: ⟦1000:1000│syslog:adm⟧')),
  flagged('missing-key', 'error', file('⟦content│path⟧: /a')),
  fixed('deprecated', 'warning', config('⟦apt_update│package_update⟧: true')),
  flagged('deprecated', 'warning', user('sudo: ⟦false│null⟧')),
  flagged('needs-newer-cloud-init', 'warning', config('⟦create_hostname_file│preserve_hostname⟧: true'), {
    target: 'amazon',
  }),
];

const FILES = [
  fixed('permissions-decimal', 'error', file("path: /a\npermissions: ⟦755│'0755'⟧")),
  fixed('value-changes-type', 'warning', file("path: /a\npermissions: ⟦0600│'0600'⟧")),
  flagged('permissions-invalid', 'error', file("path: /a\npermissions: '⟦rwx│0700⟧'")),
  flagged('content-encoding', 'error', file('path: /a\nencoding: b64\ncontent: ⟦hello, world│aGk=⟧')),
  flagged('content-encoding', 'error', file('path: /a\nencoding: b64\ncontent: aGk⟦│=⟧')),
  flagged('content-encoding', 'error', file(`path: /a\nencoding: gz⟦│+b64⟧\n»content: ${PACKED}`)),
  flagged('content-encoding', 'warning', file(`path: /a⟦│.gz⟧\nencoding: b64\n»content: ${PACKED}`)),
  flagged('content-encoding', 'warning', file(`path: /a\ncontent: ${PACKED}⟦│\nencoding: gz+b64⟧`)),
  flagged('path-invalid', 'error', file('path: ⟦~│/root⟧/.vimrc')),
  flagged('path-invalid', 'warning', file('path: /etc/app⟦/│⟧')),
  flagged('file-overwritten', 'warning', file('path: /a', '  - path: /a⟦│\n    append: true⟧')),
  flagged(
    'script-crlf',
    'error',
    file(`path: /a\nencoding: b64\ncontent: ⟦${btoa('#!/bin/sh\r\nid\r\n')}│${btoa('#!/bin/sh\nid\n')}⟧`),
  ),
  flagged('script-crlf', 'error', '#!/bin/sh⟦\r│\n⟧id'),
  flagged('script-crlf', 'warning', file('path: /a\ncontent: "#!/bin/sh\\nid⟦\\r│⟧\\n"')),
  flagged('script-crlf', 'warning', '#!/bin/sh⟦│\r⟧\n»id\r\n'),
  flagged(
    'script-not-executable',
    'error',
    file('path: /opt/a\ncontent: "#!/bin/sh"', 'runcmd: [⟦│sh ⟧/opt/a]'),
  ),
  flagged(
    'script-not-executable',
    'error',
    file('path: /opt/a\ncontent: "#!/bin/sh"', 'runcmd: [cd /opt, ⟦│chmod +x a, ⟧./a]'),
  ),
  flagged(
    'script-not-executable',
    'error',
    file('path: /var/lib/cloud/scripts/per-boot/a⟦│\npermissions: "0755"⟧\ncontent: "#!/bin/sh"'),
  ),
  fixed(
    'shebang-missing',
    'error',
    file('path: /var/lib/cloud/scripts/per-boot/a\npermissions: "0755"\ncontent: |\n  ⟦│#!/bin/bash\n  ⟧id'),
  ),
];

const SECRETS = [
  flagged(
    'secret-in-user-data',
    'warning',
    file('path: /k\ncontent: |\n  -----BEGIN ⟦PRIVATE│PUBLIC⟧ KEY-----'),
  ),
  flagged('secret-in-user-data', 'warning', runcmd(`echo ⟦AKIA│ROLE⟧${'X'.repeat(16)}`)),
  flagged('secret-in-user-data', 'warning', runcmd('git clone https://ada:⟦hunter2│$1⟧@example.com/a')),
  flagged('secret-in-user-data', 'info', config('password: ⟦hunter2│RANDOM⟧')),
];

export const CLOUD_CONFIG_CASES: Case[] = [...YAML, ...SCHEMA, ...FILES, ...SECRETS];
