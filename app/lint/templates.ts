import adminUser from '../../assets/templates/admin-user.yaml?raw';
import docker from '../../assets/templates/docker.yaml?raw';
import firewallAndUpdates from '../../assets/templates/firewall-and-updates.yaml?raw';
import hardenSsh from '../../assets/templates/harden-ssh.yaml?raw';
import hello from '../../assets/templates/hello.yaml?raw';
import instanceData from '../../assets/templates/instance-data.yaml?raw';
import k3s from '../../assets/templates/k3s.yaml?raw';
import multipart from '../../assets/templates/multipart.mime?raw';
import nginx from '../../assets/templates/nginx.yaml?raw';
import script from '../../assets/templates/script.sh?raw';
import service from '../../assets/templates/service.yaml?raw';
import timer from '../../assets/templates/timer.yaml?raw';

export interface Template {
  id: string;
  title: string;
  description: string;
  fileName: string;
  text: string;
  /** Commands that succeed on the guest if the template did its job. */
  checks: string[];
  /** It downloads something, so it fails in an offline guest. */
  needsNetwork: boolean;
}

const FETCH = 'curl --fail --silent --retry 5 --retry-delay 1 --retry-all-errors';

export const TEMPLATES: readonly Template[] = [
  {
    id: 'hello',
    title: 'Hello',
    description: 'Writes a file and prints a few lines.',
    fileName: 'hello.yaml',
    text: hello,
    checks: ['grep -q "first boot" /etc/motd'],
    needsNetwork: false,
  },
  {
    id: 'script',
    title: 'Shell script',
    description: 'A Bash script that stops at its first failure and names the line.',
    fileName: 'script.sh',
    text: script,
    checks: ['id app', 'grep -q APP_PORT /etc/app.env'],
    needsNetwork: false,
  },
  {
    id: 'admin-user',
    title: 'Admin user',
    description: 'Adds a user with sudo and the launch keys, and keeps the default user.',
    fileName: 'admin-user.yaml',
    text: adminUser,
    checks: ['sudo test -s /home/deploy/.ssh/authorized_keys', 'sudo -u deploy sudo -n true'],
    needsNetwork: false,
  },
  {
    id: 'harden-ssh',
    title: 'Harden SSH',
    description: 'Allows keys only, and tests the configuration before sshd loads it.',
    fileName: 'harden-ssh.yaml',
    text: hardenSsh,
    checks: ['sudo sshd -T | grep -qix "passwordauthentication no"'],
    needsNetwork: false,
  },
  {
    id: 'service',
    title: 'systemd service',
    description: 'Runs a program under its own account, and restarts it if it fails.',
    fileName: 'service.yaml',
    text: service,
    checks: [`${FETCH} http://127.0.0.1:8080/`],
    needsNetwork: false,
  },
  {
    id: 'timer',
    title: 'Nightly job',
    description: 'Backs up /etc from a systemd timer, and once on launch.',
    fileName: 'timer.yaml',
    text: timer,
    checks: ['systemctl is-active back-up-etc.timer', 'sudo ls /var/backups/etc | grep -q tar.gz'],
    needsNetwork: false,
  },
  {
    id: 'instance-data',
    title: 'Instance data',
    description: 'A Jinja template that saves the instance id, cloud and region for other programs.',
    fileName: 'instance-data.yaml',
    text: instanceData,
    checks: ['grep -q "^INSTANCE_ID=." /etc/instance.env'],
    needsNetwork: false,
  },
  {
    id: 'multipart',
    title: 'Layered parts',
    description: 'Two cloud-configs that add up, and a script that runs on every boot.',
    fileName: 'multipart.mime',
    text: multipart,
    checks: [
      'grep -q base /var/log/layers.log && grep -q role /var/log/layers.log',
      'test -s /var/log/boots.log',
    ],
    needsNetwork: false,
  },
  {
    id: 'nginx',
    title: 'nginx',
    description: 'Serves a static site and a health check, on Debian or Ubuntu.',
    fileName: 'nginx.yaml',
    text: nginx,
    checks: [`${FETCH} http://127.0.0.1/healthz`],
    needsNetwork: true,
  },
  {
    id: 'docker',
    title: 'Docker host',
    description: 'Installs Docker with log rotation and starts a container. Needs a virtual machine.',
    fileName: 'docker.yaml',
    text: docker,
    checks: ['sudo docker info', `${FETCH} http://127.0.0.1/`],
    needsNetwork: true,
  },
  {
    id: 'k3s',
    title: 'k3s node',
    description: 'Installs a one-node Kubernetes cluster and waits for it. Needs a virtual machine.',
    fileName: 'k3s.yaml',
    text: k3s,
    checks: ['sudo k3s kubectl wait --for=condition=Ready node --all'],
    needsNetwork: true,
  },
  {
    id: 'firewall-and-updates',
    title: 'Firewall and updates',
    description: 'Opens only SSH and the web ports, and installs security updates. Needs a virtual machine.',
    fileName: 'firewall-and-updates.yaml',
    text: firewallAndUpdates,
    checks: ['sudo ufw status | grep -q "Status: active"'],
    needsNetwork: true,
  },
];
