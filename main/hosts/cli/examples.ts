import type { Command } from 'commander';

/** By command, each as it follows the command's name. The program and its groups show the first of some. */
const EXAMPLES: Record<string, string[]> = {
  check: ['web.yaml', 'web.yaml setup.sh --provider aws --target ubuntu'],
  encode: ['web.yaml setup.sh --provider aws', 'web.yaml --provider google --json'],
  decode: ['user-data.txt', '- --json < value.b64'],
  launch: [
    'web.yaml --rm',
    "web.yaml --offline --check 'test -s /etc/motd'",
    'web.yaml --provider aws --ssh-from me --ttl 1h',
    'web.yaml --preset dev --dry-run',
  ],
  resume: ['', '9b49b6abfd --verbose'],
  watch: [
    'admin@203.0.113.7 --expect web.yaml',
    "--hosts hosts.txt -i deploy.pem --check 'curl -fsS localhost'",
  ],
  explain: ['cloud-init.log --user-data web.yaml', 'cloud-init.tar.gz'],
  list: ['', '--all --json'],
  destroy: ['9b49b6abfd', '--all'],
  ssh: ['9b49b6abfd', '9b49b6abfd -- ls -l /srv'],
  ui: ['', '--port 8400'],
  doctor: [''],
  'accounts list': [''],
  'accounts add': ['digitalocean work', 'vultr ci < token.txt'],
  'accounts test': ['digitalocean work'],
  'accounts remove': ['digitalocean work'],
  'presets list': [''],
  'presets save': ['dev --provider digitalocean --region fra1 --ttl 1h'],
  'presets remove': ['dev'],
  catalog: ['regions --provider vultr', 'images debian 13 --provider aws --region eu-central-1'],
  sweep: ['--dry-run', '--provider aws --yes'],
  'group list': ['--provider aws --region eu-central-1'],
  'group create': ['web.yaml --provider google --count 3'],
  'group watch': ['9b49b6abfd --follow', 'web --provider aws --user admin -i deploy.pem'],
  'group resize': ['9b49b6abfd 5'],
  'group update': ['9b49b6abfd web.yaml'],
  'template list': ['--provider aws'],
  'template show': ['web:3 --provider aws'],
  'template diff': ['web web.yaml --provider aws'],
  'template create': ['web web.yaml --from web:3 --provider aws'],
  bake: ['web-v2 web.yaml', 'web-v2 web.yaml --provider google'],
  'export project': ['web.yaml setup.sh --provider aws --out main.tf'],
  'export run': ['9b49b6abfd --format html > report.html'],
  replay: ['9b49b6abfd', 'shared.ndjson --speed 4 --verbose'],
  'image save': ['class.tar'],
  'image load': ['class.tar'],
  completion: [
    'bash > ~/.local/share/bash-completion/completions/firstboot',
    'zsh > "${fpath[1]}/_firstboot"',
    'fish > ~/.config/fish/completions/firstboot.fish',
  ],
};

const FIRST_STEPS = ['check', 'launch', 'watch', 'explain', 'ui'];

export function examplesHelp(command: Command): string {
  return `\nExamples:\n${examplesOf(command)
    .map((line) => `  ${line}`)
    .join('\n')}`;
}

function examplesOf(command: Command): string[] {
  if (command.commands.length > 0) {
    const shown = command.commands.filter((inner) => command.parent || FIRST_STEPS.includes(inner.name()));
    return shown.flatMap((inner) => examplesOf(inner).slice(0, 1));
  }
  const name = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  return (EXAMPLES[name] ?? []).map((rest) => `firstboot ${name} ${rest}`.trimEnd());
}
