import { bash, config, file, fixed, flagged, runcmd, user } from './case.ts';
import type { Case } from './case.ts';

const ADA = 'users: [default, {name: ada}]';
const KEY_BODY = btoa(`\0\0\0\vssh-ed25519\0\0\0 ${'k'.repeat(32)}`);
const sshd = (setting: string): string =>
  file(`path: /etc/ssh/sshd_config.d/a.conf\ncontent: |\n  ${setting}`);

const ORDER = [
  fixed('owner-not-yet-created', 'error', file('path: /a\nowner: ada:ada⟦│\ndefer: true⟧', ADA)),
  fixed(
    'owner-not-yet-created',
    'warning',
    file('path: /a\nowner: nginx⟦│\ndefer: true⟧', 'packages: [nginx]'),
  ),
  fixed('owner-not-yet-created', 'error', file('path: /a\nowner: ubuntu⟦│\ndefer: true⟧'), {
    target: 'ubuntu',
  }),
  flagged('owner-not-yet-created', 'error', file('path: /a\n»owner: ada', '⟦runcmd│bootcmd⟧: [useradd ada]')),
  flagged('owner-not-yet-created', 'warning', file('path: /a\nowner: ⟦deploy│www-data⟧')),
  fixed('home-owned-by-root', 'warning', file('path: /home/ada/.vimrc⟦│\ndefer: true⟧', ADA)),
  flagged('used-before-created', 'error', file('path: /opt/a\ncontent: id', '⟦bootcmd│runcmd⟧: [sh /opt/a]')),
  flagged('used-before-created', 'error', config(`${ADA}\n⟦bootcmd│runcmd⟧: [chown ada /srv]`)),
  flagged('used-before-created', 'error', config(`${ADA}\n⟦bootcmd│runcmd⟧: [sudo -u ada id]`)),
  flagged('used-before-created', 'warning', config('packages: [jq]\n⟦bootcmd│runcmd⟧: [jq . /a]')),
  flagged(
    'used-before-created',
    'warning',
    bash('⟦unzip /a.zip│id⟧\napt-get install -y unzip\nunzip /b.zip'),
  ),
];

const WAITS = [
  flagged('deadlock', 'error', runcmd('cloud-init status⟦ --wait│⟧')),
  flagged('deadlock', 'error', runcmd("su -c 'cloud-init status --wait' ada⟦│ &⟧")),
  flagged(
    'deadlock',
    'error',
    bash('until [ -f ⟦/var/lib/cloud/instance/boot-finished│/a⟧ ]; do sleep 1; done'),
  ),
  flagged(
    'deadlock',
    'error',
    file(
      'path: /etc/systemd/system/a.service\ncontent: |\n  After=cloud-final.service',
      'runcmd: [systemctl start ⟦│--no-block ⟧a]',
    ),
  ),
  flagged('deadlock', 'error', runcmd('service ⟦cloud-final│nginx⟧ restart')),
  flagged('deadlock', 'warning', config('⟦bootcmd│runcmd⟧: [systemctl start nginx]')),
  flagged('never-ends', 'warning', runcmd('tail -f /var/log/syslog⟦│ &⟧')),
  flagged('never-ends', 'warning', runcmd('docker compose up⟦│ -d⟧')),
  flagged('never-ends', 'warning', runcmd('docker run ⟦│-d ⟧-p 80:80 nginx')),
  flagged('never-ends', 'warning', runcmd('docker run ⟦-p 80:80 nginx│alpine mkdir -p /a⟧')),
  flagged('deadlock', 'error', bash('while pgrep ⟦cloud-init│apt⟧; do sleep 1; done')),
  flagged('never-ends', 'warning', bash('while true; do id⟦│ && break⟧; done')),
];

const REBOOTS = [
  flagged('reboot-cuts-short', 'error', runcmd('shutdown -r ⟦now│+5⟧', 'touch /a')),
  flagged('reboot-cuts-short', 'error', runcmd("sh -c '⟦reboot│id⟧'", 'touch /a')),
  flagged(
    'reboot-cuts-short',
    'error',
    file('path: /a\ncontent: |\n  ⟦systemctl reboot│id⟧', 'runcmd: [sh /a, touch /b]'),
  ),
  flagged('reboot-cuts-short', 'warning', bash('test -f /a && ⟦reboot│id⟧\ntouch /b')),
  flagged('reboot-cuts-short', 'info', config('⟦runcmd: [id, reboot]│power_state: {mode: reboot}⟧')),
  flagged('reboot-cuts-short', 'warning', runcmd('⟦reboot│id⟧', 'sleep 60', 'echo back')),
  flagged('reboot-loop', 'error', config('bootcmd:\n  - ⟦│cloud-init-per once restart ⟧reboot')),
  flagged('exit-cuts-short', 'error', runcmd('⟦│id || ⟧exit 1', 'touch /a')),
];

const ACCESS = [
  fixed('default-user-dropped', 'error', config('»users:\n⟦│  - default\n⟧  - name: ada')),
  fixed('default-user-dropped', 'info', config('»users:\n⟦│  - default\n⟧  - name: ada'), {
    provider: 'hetzner',
  }),
  fixed(
    'default-user-dropped',
    'info',
    config(`»users:\n⟦│  - default\n⟧  - {name: ada, ssh_authorized_keys: [ssh-ed25519 ${KEY_BODY}]}`),
  ),
  flagged('user-not-created', 'error', user('groups: [ada]⟦│\n    primary_group: ada⟧')),
  flagged('user-not-created', 'error', config(`groups: [⟦ada│admins⟧]\n»${ADA}`)),
  fixed('user-not-created', 'error', user('shell: ⟦│/bin/⟧bash')),
  flagged(
    'ssh-key-invalid',
    'error',
    config(`ssh_authorized_keys: [⟦~/.ssh/id.pub│ssh-ed25519 ${KEY_BODY}⟧]`),
  ),
  flagged(
    'ssh-key-invalid',
    'warning',
    config(`ssh_authorized_keys: [ssh-ed25519 ${KEY_BODY.slice(0, 40)}⟦│${KEY_BODY.slice(40)}⟧]`),
  ),
  flagged('ssh-locked-out', 'error', sshd('⟦Pubkey│Password⟧Authentication no')),
  flagged('ssh-locked-out', 'error', sshd('DenyUsers ⟦*│root⟧')),
  fixed('ssh-locked-out', 'error', sshd('PermitRootLogin⟦:│⟧ no')),
  flagged('ssh-locked-out', 'warning', sshd('AllowUsers ⟦ada│ubuntu⟧')),
  flagged(
    'ssh-locked-out',
    'error',
    bash("sed -i 's/^#Pubkey.*/PubkeyAuthentication ⟦no│yes⟧/' /etc/ssh/sshd_config"),
  ),
  flagged(
    'ssh-locked-out',
    'warning',
    bash('⟦id│useradd ada⟧\n»echo "AllowUsers ada" >> /etc/ssh/sshd_config'),
  ),
  flagged('ssh-locked-out', 'warning', runcmd('systemctl ⟦stop│restart⟧ sshd')),
  flagged('ssh-locked-out', 'warning', runcmd('apt-get -y ⟦purge│install⟧ openssh-server')),
  flagged('ssh-locked-out', 'warning', runcmd('chmod -R ⟦777│750⟧ /home/ubuntu')),
  flagged('ssh-locked-out', 'warning', user('shell: /bin/zsh⟦│\npackages: [zsh]⟧')),
  flagged('firewall-blocks-ssh', 'error', runcmd('ufw allow ⟦80│22,80⟧/tcp', '»ufw --force enable')),
  flagged(
    'firewall-blocks-ssh',
    'error',
    runcmd('iptables -A INPUT -p tcp --dport ⟦80│22⟧ -j ACCEPT', '»iptables -P INPUT DROP'),
  ),
  flagged('firewall-blocks-ssh', 'warning', runcmd('⟦id│ufw allow from 10.0.0.0/8⟧', '»ufw deny ssh')),
  flagged(
    'firewall-blocks-ssh',
    'warning',
    runcmd('firewall-cmd --permanent --remove-service=⟦ssh│cockpit⟧'),
  ),
  flagged('password-unusable', 'warning', user('passwd: ⟦hunter2│$6$salt$hash⟧\n    lock_passwd: false')),
  flagged('password-unusable', 'warning', user('passwd: $6$salt$hash⟦│\n    lock_passwd: false⟧')),
  flagged('sudo-rule-invalid', 'error', user('sudo: ALL=(ALL) NOPASSWD⟦ │:⟧ALL')),
];

export const BOOT_CASES: Case[] = [...ORDER, ...WAITS, ...REBOOTS, ...ACCESS];
