import { bash, file, fixed, flagged, runcmd, user } from './case.ts';
import type { Case } from './case.ts';

const SYNTAX = [
  flagged('shell-syntax', 'error', bash('id\n»if true; then\n  id\n⟦│fi⟧')),
  flagged('shell-syntax', 'error', runcmd('id', 'echo "done⟦│"⟧')),
  flagged('shell-syntax', 'error', runcmd("[bash, -c, 'echo $(id⟦│)⟧']")),
  flagged('shell-syntax', 'error', bash('⟦$│⟧port=80')),
  flagged(
    'shell-syntax',
    'error',
    file(`path: /a\nencoding: b64\ncontent: ⟦${btoa('#!/bin/sh\nfi\n')}│${btoa('#!/bin/sh\nid\n')}⟧`),
  ),
  flagged('heredoc-unterminated', 'error', bash('cat > /a »<<END\n  text\n⟦  │⟧END\nid')),
  flagged('shell-spacing', 'error', bash('if [⟦│ ⟧-f /a ]; then id; fi')),
  flagged('shell-spacing', 'error', bash('if [ -f /a⟦│ ⟧]; then id; fi')),
  fixed('shell-spacing', 'error', bash('port⟦ = │=⟧80')),
  fixed('shell-spacing', 'error', bash('export PORT⟦ = │=⟧80')),
  fixed('shell-spacing', 'error', bash('touch /a \\⟦ │⟧\n  /b')),
  fixed('smart-quotes', 'error', runcmd('echo ⟦“a b”│"a b"⟧ > /a')),
  fixed('smart-quotes', 'error', bash("touch ⟦’a’│'a'⟧")),
  flagged('smart-quotes', 'error', bash('mkdir ⟦–│-⟧p /a')),
  fixed('smart-quotes', 'error', bash('touch⟦\u00a0│ ⟧/a')),
];

const BASH_ONLY = [
  '[[ -f /a ]]',
  '((1 > 0))',
  'a=(1 2)',
  'a=1; a+=2',
  'cat <<< a',
  'diff <(id) /a',
  "echo $'a'",
  'mkdir /a/{b,c}',
  'function a { id; }',
  'set-up() { id; }',
  'id |& cat',
  'id >& /dev/null',
  'a=b; echo ${a^^}',
  'a=1; echo $((a++))',
  'echo $[1 + 2]',
  'echo $(</a)',
  'echo $RANDOM',
  'id > /dev/tcp/localhost/80',
  'case a in a) id ;& b) id ;; esac',
  'declare a=1',
  'pushd /',
  'printf -v a b',
  'set -Eeu',
];

const BASHISMS = [
  ...BASH_ONLY.map((line) => flagged('bashism', 'error', `#!/bin/⟦│ba⟧sh\n»${line}\n`, { target: 'ubuntu' })),
  fixed('bashism', 'warning', runcmd('⟦source│.⟧ /etc/profile')),
  fixed('bashism', 'warning', runcmd('if [ a ⟦==│=⟧ b ]; then id; fi')),
  fixed('bashism', 'warning', runcmd('id ⟦&> /a│> /a 2>&1⟧')),
  flagged('bashism', 'warning', runcmd("[⟦│ba⟧sh, -c, '[[ -f /a ]]']")),
  flagged(
    'bashism',
    'warning',
    file('path: /a\ncontent: |\n  #!/bin/bash\n  »[[ -f /a ]]', 'runcmd: [⟦│ba⟧sh /a]'),
  ),
  flagged(
    'bashism',
    'warning',
    file('path: /a\npermissions: "0755"\ncontent: |⟦\n│⟧\n  #!/bin/bash\n  »[[ -f /a ]]', 'runcmd: [/a]'),
  ),
];

const PROMPTS = [
  fixed('interactive-prompt', 'warning', runcmd('apt-get ⟦│-y ⟧install nginx')),
  fixed('interactive-prompt', 'error', bash('sudo dnf ⟦│-y ⟧install nginx')),
  fixed('interactive-prompt', 'error', runcmd('docker exec⟦ -it│⟧ web id')),
  flagged('interactive-prompt', 'warning', runcmd('su - ada -c "⟦│yes | ⟧apt upgrade"')),
  flagged('interactive-prompt', 'error', bash('read -r name⟦│ < /etc/hostname⟧')),
  flagged('interactive-prompt', 'error', bash('passwd ⟦│-l ⟧root')),
  flagged('interactive-prompt', 'error', bash('visudo⟦│ -c⟧')),
  flagged('interactive-prompt', 'error', bash('ssh-keygen -t rsa⟦│ -f /k -N ""⟧')),
  flagged('interactive-prompt', 'error', bash('openssl req -x509 -key /k⟦│ -subj /CN=a⟧')),
  flagged('interactive-prompt', 'error', bash('gpg ⟦│--batch ⟧--gen-key')),
  flagged('interactive-prompt', 'error', bash('htpasswd -c⟦│i⟧ /a ada')),
  flagged('interactive-prompt', 'error', bash('aws configure⟦│ set region eu-west-1⟧')),
  flagged('interactive-prompt', 'error', bash('⟦│cat /t | ⟧docker login -u ada')),
  flagged('interactive-prompt', 'warning', bash('mysql -u root ⟦-p │⟧-e "SELECT 1"')),
  flagged('interactive-prompt', 'error', bash('⟦│cat /p | ⟧smbpasswd -s -a ada')),
  flagged('interactive-prompt', 'error', bash('terraform apply⟦│ -auto-approve⟧')),
  flagged('interactive-prompt', 'error', bash('fdisk ⟦│-l ⟧/dev/sdb')),
  flagged('interactive-prompt', 'error', bash('pip3 uninstall ⟦│-y ⟧six')),
  flagged('interactive-prompt', 'warning', bash('adduser ⟦│--system ⟧ada')),
  flagged('interactive-prompt', 'warning', bash('certbot --nginx⟦│ -n --agree-tos⟧')),
];

const ENVIRONMENT = [
  flagged('missing-environment', 'warning', bash('⟦│export HOME=/root; ⟧touch $HOME/a')),
  flagged('missing-environment', 'warning', runcmd('usermod -aG docker ⟦$USER│ubuntu⟧')),
  flagged('missing-environment', 'warning', runcmd("⟦touch ~/a│su - ada -c 'touch ~/a $HOME'⟧")),
  flagged('missing-environment', 'warning', bash('git config --⟦global│system⟧ a.b c')),
  flagged('unset-variable', 'warning', runcmd('⟦id│REGION=eu⟧', '»echo $REGION')),
  flagged('unset-variable', 'warning', bash("cat > /a <<⟦END│'END'⟧\nproxy_pass »$upstream;\nEND")),
  flagged('user-switch', 'warning', runcmd('su - ada⟦│ -c id⟧')),
  flagged('user-switch', 'warning', runcmd('⟦sudo │⟧cd /srv')),
  flagged('wrong-distribution', 'error', bash('⟦yum│apt-get⟧ install -y git'), { target: 'debian' }),
  flagged('wrong-distribution', 'error', bash('⟦│which apt-get && ⟧apt-get update'), { target: 'amazon' }),
  flagged('wrong-distribution', 'warning', user('groups: ⟦sudo│wheel⟧'), { target: 'rhel' }),
];

export const SHELL_CASES: Case[] = [...SYNTAX, ...BASHISMS, ...PROMPTS, ...ENVIRONMENT];
