import { gzipSync } from 'node:zlib';
import { bash, config, fixed, flagged, jinja, mime, runcmd, wholeFile } from './case.ts';
import type { Case } from './case.ts';

const GOOD = config('hostname: web');
const PACKED = gzipSync(GOOD);
const packedPart = (text: string): string => gzipSync(text).toString('base64');

const BYTES = [
  wholeFile('empty-user-data', ' \n', GOOD),
  flagged('empty-user-data', 'warning', '»#cloud-config\n⟦# │⟧hostname: web\n'),
  flagged('empty-user-data', 'warning', mime(`»text/cloud-config\n\n⟦│${GOOD}⟧`)),
  fixed('byte-order-mark', 'error', `⟦\ufeff│⟧${GOOD}`),
  fixed('byte-order-mark', 'error', mime(`text/x-shellscript\n\n⟦\ufeff│⟧${bash('id')}`)),
  wholeFile('utf-16', Buffer.from(`\ufeff${GOOD}`, 'utf16le'), GOOD),
  wholeFile('utf-16', Buffer.from(GOOD, 'utf16le').swap16(), GOOD),
  { ...wholeFile('not-utf-8', Buffer.from(bash('echo café'), 'latin1'), bash('echo café')), line: 2 },
  wholeFile('already-base64', btoa(GOOD), GOOD),
  wholeFile('already-base64', PACKED.toString('base64'), PACKED),
  flagged(
    'already-base64',
    'error',
    mime(`»text/cloud-config\n⟦│Content-Transfer-Encoding: base64\n⟧\n${btoa(GOOD)}`),
  ),
  wholeFile('double-gzip', gzipSync(PACKED), PACKED),
  wholeFile('gzip-ruined', PACKED.toString('utf8'), PACKED),
  wholeFile('gzip-ruined', PACKED.toString('latin1'), PACKED),
  wholeFile('gzip-damaged', PACKED.subarray(0, 20), PACKED),
  flagged('escaped-newlines', 'error', '#cloud-config⟦\\n│\n⟧hostname: web'),
];

const HEADERS = [
  fixed('header-missing', 'error', '⟦│#cloud-config\n⟧packages: [git]\n'),
  flagged('header-missing', 'error', `⟦file://web.yaml│${GOOD}⟧`),
  flagged('header-missing', 'warning', `⟦<powershell>dir</powershell>│${GOOD}⟧`),
  fixed('header-misspelt', 'error', '⟦# cloud-config│#cloud-config⟧\nhostname: web\n'),
  fixed('header-misspelt', 'error', '\n⟦#cloud_config│#cloud-config⟧\nhostname: web\n'),
  fixed('header-misspelt', 'error', '⟦#/bin/bash│#!/bin/bash⟧\nid\n'),
  fixed('header-misspelt', 'error', `⟦##template: jinja│## template: jinja⟧\n${GOOD}`),
  fixed('header-misspelt', 'error', `## template: jinja⟦2│⟧\n${GOOD}`),
  fixed('header-not-first', 'error', `⟦│#cloud-config\n⟧# Web tier\n${GOOD}`),
  fixed('shebang-missing', 'error', '⟦│#!/bin/bash\n⟧mkdir /srv/app\n'),
  fixed('shebang-missing', 'error', '#cloud-boothook\n⟦│#!/bin/sh\n⟧id\n'),
  fixed('shebang-missing', 'error', mime('text/x-shellscript\n\n⟦│#!/bin/bash\n⟧id')),
  fixed('shebang-not-first', 'error', `⟦\n\n  │⟧${bash('id')}`),
  fixed('shebang-invalid', 'error', '#!⟦bash│/usr/bin/bash⟧\nid\n'),
  fixed('shebang-invalid', 'error', '#!/bin/⟦bahs│bash⟧\nid\n'),
  fixed('shebang-invalid', 'warning', '#!/usr/bin/env python⟦│3⟧\nprint(1)\n'),
  flagged('shebang-invalid', 'error', '#!/usr/bin/env ⟦│-S ⟧bash -e\nid\n'),
  flagged('shebang-invalid', 'error', '#!/bin/bash⟦ │\n⟧touch /x\n'),
  flagged('archive-invalid', 'error', '#cloud-config-archive\n⟦│- ⟧content: "#!/bin/sh"\n'),
  flagged('archive-invalid', 'error', '#cloud-config-archive\n- content:⟦│ |⟧\n    hostname: web\n'),
  flagged('archive-invalid', 'error', '#cloud-config-archive\n- ⟦contents│content⟧: "#!/bin/sh"\n'),
  flagged(
    'duplicate-key',
    'error',
    '#cloud-config-archive\n- content: "#!/bin/sh"\n⟦ │-⟧ content: "#!/bin/bash"\n',
  ),
  flagged('include-invalid', 'error', '#include\n⟦│https://⟧example.com/base.yaml\n'),
  flagged('include-invalid', 'error', '#include⟦│ https://example.com/base.yaml⟧\n'),
  flagged(
    'part-handler-invalid',
    'error',
    '»#part-handler\ndef list_types(): pass\ndef ⟦handle│handle_part⟧(): pass\n',
  ),
];

const PARTS = [
  fixed(
    'mime-invalid',
    'error',
    `⟦│MIME-Version: 1.0\n⟧${mime(`text/cloud-config\n\n${GOOD}`).replace(/MIME.*\n/, '')}`,
  ),
  flagged('mime-invalid', 'error', mime(`text/cloud-config\n\n${GOOD}`).replace('"b"', '"⟦c│b⟧"')),
  flagged(
    'mime-invalid',
    'warning',
    mime(`text/x-shellscript\n\n${bash('id')}--⟦c│b⟧\nContent-Type: text/x-shellscript\n\n${bash('id')}`),
  ),
  fixed('mime-unhandled-type', 'error', mime(`text/⟦yaml│cloud-config⟧\n\n${GOOD}`)),
  flagged('mime-unhandled-type', 'warning', mime('application/⟦json│node.eks.aws⟧\n\n{}')),
  fixed('mime-type-mismatch', 'error', mime(`text/⟦cloud-config│x-shellscript⟧\n\n${bash('id')}`)),
  fixed('mime-type-mismatch', 'error', mime('text/⟦x-shellscript│cloud-config⟧\n\npackages: [git]')),
  flagged('mime-non-ascii', 'error', mime(`text/x-shellscript\n\n${bash('echo caf⟦é│e⟧')}`)),
  flagged('mime-non-ascii', 'warning', mime(`text/x-shellscript\n\n${bash('# ⟦✓│ok⟧')}`)),
  flagged(
    'mime-non-ascii',
    'error',
    mime(
      `»application/x-gzip\nContent-Transfer-Encoding: base64\n\n⟦${packedPart(bash('echo ✓'))}│${packedPart(bash('echo ok'))}⟧`,
    ),
  ),
  flagged('mime-non-ascii', 'error', bash('echo "⟦MIME-Version: 1.0│Subject:⟧ café" | sendmail root')),
  flagged('merge-invalid', 'error', config('merge_how: ⟦dicts│dict⟧(replace)\nhostname: web')),
  flagged('merge-invalid', 'warning', config('merge_how: list(⟦apend│append⟧)+dict()\nhostname: web')),
  flagged(
    'merge-invalid',
    'error',
    '»#cloud-config-jsonp\n[{"op": "⟦replace│add⟧", "path": "/hostname", "value": "a"}]',
  ),
  fixed(
    'part-overwritten',
    'error',
    mime(
      `text/cloud-config\n\n${runcmd('id')}`,
      `text/cloud-config\n\n${config('⟦│merge_how: list(append)+dict(no_replace,recurse_list)+str()\n⟧runcmd: [date]')}`,
    ),
  ),
  flagged(
    'part-overwritten',
    'warning',
    mime(`text/cloud-config\n\n${GOOD}`, `text/cloud-config\n\n${config('hostname: ⟦db│web⟧')}`),
  ),
  flagged(
    'part-overwritten',
    'error',
    mime(`text/x-shellscript; name=a\n\n${bash('id')}`, `text/x-shellscript; name=⟦a│b⟧\n\n${bash('id')}`),
  ),
  flagged(
    'script-order',
    'info',
    mime(`text/x-shellscript; name=b\n\n${bash('id')}`, `text/x-shellscript; name=⟦a│c⟧\n\n${bash('id')}`),
  ),
];

const TEMPLATES = [
  flagged('unrendered-placeholder', 'error', config('hostname: ⟦${name}│web⟧')),
  flagged('unrendered-placeholder', 'error', config('fqdn: "⟦{{ name }}│web⟧.example.com"')),
  flagged('unrendered-placeholder', 'warning', config('hostname: ⟦$name│web⟧')),
  flagged('unrendered-placeholder', 'warning', config('hostname: ⟦<your-host>│web⟧')),
  flagged('unrendered-placeholder', 'error', runcmd('⟦│stage=live; ⟧echo ${stage}')),
  flagged('unrendered-placeholder', 'error', runcmd('echo ⟦${ name }│web⟧')),
  flagged('unrendered-placeholder', 'warning', runcmd('echo ⟦{% if a %}│⟧web')),
  flagged('unrendered-placeholder', 'error', bash('echo ⟦${var.region}│eu⟧')),
  flagged('unrendered-placeholder', 'error', bash('echo ⟦$│⟧${PATH}')),
  flagged('unrendered-placeholder', 'warning', runcmd('echo "⟦{{ name }}│web⟧" > /etc/name')),
  flagged('unrendered-placeholder', 'warning', runcmd('echo __NAME__ > /x⟦│; sed -i s/__NAME__/web/ /x⟧')),
  flagged(
    'unrendered-placeholder',
    'warning',
    bash('ID="⟦{{ id }}│$(docker inspect --format={{index .Id}} a)⟧"'),
  ),
  flagged(
    'unrendered-placeholder',
    'warning',
    config(
      'write_files:\n  - path: /etc/⟦app│nginx⟧/site.conf\n    content: |\n      a=1\n      »host=${host_name}',
    ),
  ),
  fixed('jinja-header-missing', 'error', `⟦│## template: jinja\n⟧${runcmd('echo »{{ v1.region }}')}`),
  flagged('jinja-syntax', 'error', jinja('hostname: {{ v1.region }⟦│}⟧')),
  flagged('jinja-syntax', 'error', jinja('»{% if v1.region %}\nhostname: web\n⟦│{% endif %}⟧')),
  flagged('jinja-syntax', 'error', jinja('{% if v1.distro ⟦=│==⟧ "a=b" %}\nhostname: web\n{% endif %}')),
  flagged('jinja-syntax', 'error', jinja('hostname: {{ v1.region | ⟦regex_replace│replace⟧("|x", "b") }}')),
  flagged('jinja-syntax', 'error', jinja('hostname: {{ v1.region ⟦│or ⟧v1.distro }}')),
  flagged(
    'jinja-syntax',
    'error',
    jinja('runcmd:\n  - docker ps --format ⟦{{.ID}}│{% raw %}{{.ID}}{% endraw %}⟧'),
  ),
  flagged('jinja-syntax', 'error', jinja('runcmd:\n  - x=a; echo ⟦${#x}│${x}⟧')),
  fixed('jinja-undefined', 'error', jinja('hostname: {{ v1.⟦hostname│local_hostname⟧ }}')),
  fixed('jinja-undefined', 'error', jinja('hostname: {{ ds.⟦metadata│meta_data⟧.name }}')),
  flagged('jinja-undefined', 'error', jinja('hostname: {{ v1["⟦nowhere│region⟧"] }}')),
  flagged('jinja-undefined', 'error', jinja('hostname: {{ role⟦│ | default("web")⟧ }}')),
  fixed(
    'unknown-key',
    'error',
    jinja('{% if v1.region %}\nruncmd: [id]\n{% else %}\n⟦runcmds│runcmd⟧: [date]\n{% endif %}'),
  ),
];

export const FORMAT_CASES: Case[] = [...BYTES, ...HEADERS, ...PARTS, ...TEMPLATES];
