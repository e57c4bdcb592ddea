import { eachScalar } from '../cloud-config/yaml-nodes.ts';
import { RENDERED } from './jinja-render.ts';
import type { Report } from './report.ts';
import type { Config } from './scope.ts';
import { lineFinder } from './text.ts';

const SECRETS: [pattern: RegExp, what: string][] = [
  [/-----BEGIN (?:[A-Z]{1,10} )?PRIVATE KEY(?: BLOCK)?-----/g, 'a private key'],
  [/\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g, 'an AWS access key'],
  [/aws_secret_access_key["']? ?[=: ] ?["']?[A-Za-z0-9/+]{40}/gi, 'an AWS secret key'],
  [/\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{22})/g, 'a GitHub token'],
  [/\bgl(?:pat|rt)-[\w-]{20}/g, 'a GitLab token'],
  [/\bdo[por]_v1_[a-f0-9]{64}/g, 'a DigitalOcean token'],
  [/\bxox[abprs]-[\w-]{10}|hooks\.slack\.com\/services\/T\w{6}/g, 'a Slack token'],
  [/\btskey-[\w-]{16}/g, 'a Tailscale key'],
  [/\bhvs\.[\w-]{24}/g, 'a Vault token'],
  [/\b[sr]k_live_\w{16}/g, 'a Stripe key'],
  [/\bAIza[\w-]{35}/g, 'a Google API key'],
  [/:\/\/[\w.-]{1,64}:(?![$<{\\]|JINJA)[^\s@/:]{3,128}@/g, 'a password in a URL'],
];
const PASSWORD =
  /\b[A-Z_]{0,40}(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY)=["']?(?![$<{/]|JINJA)[^\s"'`]{6}|\| *(?:sudo )?chpasswd\b(?! -e)/g;
const SECRET_KEYS =
  /^(password|chpasswd\.(list|users\.password)|users?\.plain.text.passwd|ubuntu_(pro|advantage)\.token|rh_subscription\.(password|activation-key)|lxd\.init\.trust_password)$/;
const EXPOSURE =
  'Any process on the guest can read user-data from the metadata service, and so can anyone who can view the instance.';

// Messages never repeat the secret, since they end up in logs.
export function checkSecrets(text: string, report: Report): void {
  const lineAt = lineFinder(text);
  for (const [pattern, what] of SECRETS) {
    for (const { index } of text.matchAll(pattern)) {
      report(
        'secret-in-user-data',
        lineAt(index),
        `This is ${what}. ${EXPOSURE} Fetch it from a secret store on boot instead.`,
      );
    }
  }
  for (const { index } of text.matchAll(PASSWORD)) {
    report('secret-in-user-data', lineAt(index), `This looks like a password or token. ${EXPOSURE}`, {
      severity: 'info',
    });
  }
}

export function checkConfigSecrets({ scope, root }: Config): void {
  eachScalar(root, ({ text, line }, keys) => {
    if (
      !SECRET_KEYS.test(keys.join('.')) ||
      /^$|(^|:)(\$|R(ANDOM)?\s*$)/.test(text) ||
      text.includes(RENDERED)
    )
      return;
    scope.report('secret-in-user-data', line, `This is a password or token in plain text. ${EXPOSURE}`, {
      severity: 'info',
    });
  });
}
