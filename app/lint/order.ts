import { child, entryOf, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import { isEarly, namesIn, userEntries, userNames } from './boot.ts';
import type { Boot, Step } from './boot.ts';
import type { Edit } from './edits.ts';
import { operandsOf } from './shell/calls.ts';
import type { Call } from './shell/calls.ts';
import { defaultUsersOf } from './targets.ts';
import { excerpt } from './text.ts';
import type { WrittenFile } from './written-files.ts';

// Accounts that every image has, so that naming them under `users` creates nothing.
const SYSTEM_ACCOUNTS =
  /^(root|daemon|bin|sys|adm|sudo|wheel|users|staff|nobody|nogroup|www-data|backup|mail|lp|games|-1|none|syslog|sshd|ssh|shadow|tty|disk|dialout|utmp|crontab|man|proxy|operator|netdev|plugdev|video|audio|kvm|input|_\w+|systemd-[\w-]+|)$/i;
/** Programs that cloud images lack, and the packages that bring them. Each may also have an account of its name. */
const PACKAGES_OF: Record<string, RegExp> = {
  docker: /^(docker|docker\.io|docker-ce|moby-engine)$/,
  nginx: /^nginx/,
  postgres: /^postgresql/,
  psql: /^postgresql/,
  mysql: /^(mysql|mariadb|default-mysql)/,
  redis: /^redis/,
  apache: /^httpd$/,
  a2enmod: /^apache2$/,
  haproxy: /^haproxy$/,
  caddy: /^caddy$/,
  jq: /^jq$/,
  unzip: /^unzip$/,
  git: /^git$/,
  pip3: /^python3-pip$/,
  npm: /^(npm|nodejs)$/,
  certbot: /certbot/,
};

export function checkOrder(boot: Boot): void {
  const { steps } = boot;
  const packages = itemsOf(child(boot.config, 'packages')).flatMap(
    (item) => stringOf(item) ?? stringOf(itemsOf(item)[0]) ?? [],
  );
  const made = (isWanted: (step: Step) => boolean): Set<string> =>
    new Set(
      steps
        .filter((step) => /^(useradd|adduser|groupadd|addgroup)$/.test(step.call.name) && isWanted(step))
        .map(({ call }) => operandsOf(call))
        .flatMap((words) => [words[0] ?? '', words.at(-1) ?? '']),
    );
  const accounts: Accounts = {
    early: made(({ script }) => isEarly(script)),
    late: made(({ script }) => !isEarly(script)),
    configured: new Set([
      ...userNames(boot.config),
      ...namesIn(child(boot.config, 'groups')),
      ...userEntries(boot.config).flatMap((user) => namesIn(child(user, 'primary_group'))),
    ]),
    memberships: new Set(userEntries(boot.config).flatMap((user) => namesIn(child(user, 'groups')))),
    defaults: defaultUsersOf(boot.target),
    packaged: new Set(
      Object.entries(PACKAGES_OF).flatMap(([name, pattern]) =>
        packages.some((one) => pattern.test(one)) ? name : [],
      ),
    ),
  };
  for (const file of boot.files) checkOwner(boot, file, accounts);
  checkEarlyCommands(boot, steps, accounts);
  checkLateInstalls(steps, accounts.packaged);
}

/** Who creates which users and groups. */
interface Accounts {
  /** By `bootcmd` or a boothook, before any file is written. */
  early: Set<string>;
  /** By `runcmd` or a script, after even deferred files. */
  late: Set<string>;
  configured: Set<string>;
  /** Groups that cloud-init creates for a user, unless the image has them. */
  memberships: Set<string>;
  defaults: readonly string[];
  packaged: Set<string>;
}

function checkOwner(
  boot: Boot,
  file: WrittenFile,
  { early, late, configured, memberships, defaults, packaged }: Accounts,
): void {
  const { scope, entry, path, isDeferred } = file;
  const owner = entryOf(entry, 'owner');
  const isMissing = (name: string): boolean => !SYSTEM_ACCOUNTS.test(name) && !early.has(name);
  const defer: Edit | undefined = child(entry, 'defer')
    ? undefined
    : { title: 'Add defer: true', rewrite: addDefer };
  const stops = 'The module fails there, and the files after it are not written';

  for (const name of (stringOf(owner?.value) ?? '')
    .split(':')
    .map((piece) => piece.trim())
    .filter(isMissing)) {
    const line = owner?.key.line ?? entry.line;
    const isCreatedInTime =
      configured.has(name) || defaults.includes(name) || packaged.has(name) || memberships.has(name);
    if (isCreatedInTime && !isDeferred) {
      // An image can have its default user, or a package, built in.
      const isCertain = configured.has(name) || (boot.target !== null && defaults.includes(name));
      const message = `${excerpt(name)} does not exist yet when \`write_files\` runs. ${stops}. Add \`defer: true\`.`;
      scope.report('owner-not-yet-created', line, message, {
        severity: isCertain ? 'error' : 'warning',
        edit: defer,
      });
      return;
    }
    if (!isCreatedInTime && late.has(name)) {
      const message = `${excerpt(name)} is created by a command that runs after all files are written. ${stops}. Create it under \`users\` and add \`defer: true\`, or use \`chown\` afterwards.`;
      scope.report('owner-not-yet-created', line, message);
      return;
    }
    if (/^\d+$|^root\.\w+$/.test(name)) {
      const message = `cloud-init looks up ${excerpt(name)} as a name, and finds none. ${stops}. Write names, as in \`user:group\`.`;
      scope.report('invalid-value', line, message, { severity: 'error' });
      return;
    }
    // Any package may bring an account, but only a deferred file can wait for it.
    const mayComeInTime = boot.isIncomplete || (isDeferred && child(boot.config, 'packages'));
    if (!isCreatedInTime && !mayComeInTime && /^[a-z][\w-]*$/.test(name)) {
      const message = `Nothing creates ${excerpt(name)} before this file is written. Unless the image has that account, the module fails there, and the files after it are not written.`;
      scope.report('owner-not-yet-created', line, message, { severity: 'warning' });
      return;
    }
  }

  const user = /^\/home\/([^/]+)\//.exec(path)?.[1];
  if (
    user === undefined ||
    isDeferred ||
    !isMissing(user) ||
    !(configured.has(user) || defaults.includes(user))
  )
    return;
  if (
    scope.text.includes('chown') &&
    new RegExp(`chown [^\\n]{0,80}/home/${user.slice(0, 256).replace(/\W/g, '\\$&')}/?(\\s|["'\\]]|$)`).test(
      scope.text,
    )
  )
    return;
  const message = `This file is written before ${excerpt(user)} is created, so root owns the home folder and the user cannot write to it. Add \`defer: true\`.`;
  scope.report('home-owned-by-root', child(entry, 'path')?.line ?? entry.line, message, { edit: defer });
}

function addDefer(line: string): string[] | null {
  const lead = /^ *(?:- +)?(?=(?:owner|path): +[^\s|>])/.exec(line)?.[0];
  return lead === undefined ? null : [line, `${' '.repeat(lead.length)}defer: true`];
}

function checkEarlyCommands(boot: Boot, steps: Step[], accounts: Accounts): void {
  const written = new Set(boot.files.filter(({ appends }) => !appends).map(({ path }) => path));
  for (const { script, call } of steps) {
    // A guarded command is usually meant for later boots.
    if (!isEarly(script) || script.kind === 'file' || call.isConditional || call.isTested) continue;
    const when = `${script.stage === 'bootcmd' ? '`bootcmd`' : 'A boothook'} runs before`;
    const advice = 'so this fails on the first boot. Move it to `runcmd`.';
    const reads = /^(sh|bash|\.|source|python3?|chmod|chown|cat|cp)$/.test(call.name) ? operandsOf(call) : [];
    const path = [call.program, ...(call.name === 'cp' ? reads.slice(0, -1) : reads)].find((word) =>
      written.has(word),
    );
    const user = accountsUsedBy(call).find(
      (name) => accounts.configured.has(name) && !accounts.early.has(name) && !SYSTEM_ACCOUNTS.test(name),
    );
    const unit = call.name === 'systemctl' ? operandsOf(call)[1]?.replace('.service', '') : undefined;
    if (path !== undefined) {
      // The image may have a file of its own under /etc, which the entry replaces later.
      script.report(
        'used-before-created',
        call.node,
        `${when} \`write_files\` has written ${excerpt(path)}, ${advice}`,
        {
          severity: path.startsWith('/etc/') && path !== call.program ? 'warning' : 'error',
        },
      );
    } else if (user !== undefined) {
      script.report('used-before-created', call.node, `${when} ${excerpt(user)} is created, ${advice}`);
    } else if (accounts.packaged.has(unit ?? call.name)) {
      script.report(
        'used-before-created',
        call.node,
        `${when} \`packages\` has installed ${excerpt(unit ?? call.name)}, ${advice}`,
        { severity: 'warning' },
      );
    }
  }
}

function accountsUsedBy(call: Call): string[] {
  const operands = operandsOf(call);
  const words = call.node.args.map(({ text }) => text);
  if (call.wrappers[0] === 'sudo' && words[0] === '-u') return words.slice(1, 2);
  if (/^(chown|chgrp|su|runuser)$/.test(call.name)) return operands[0]?.split(':') ?? [];
  return call.name === 'usermod' ? operands.slice(-1) : [];
}

/** A program that the same script installs only further down. */
function checkLateInstalls(steps: Step[], packaged: Set<string>): void {
  const firstUses = new Map<string, Step>();
  const installed = new Set(packaged);
  for (const step of steps) {
    const { script, call } = step;
    const isInstall = /^(apt|apt-get|yum|dnf)$/.test(call.name) && call.args.includes('install');
    for (const [program, pattern] of isInstall ? Object.entries(PACKAGES_OF) : []) {
      if (installed.has(program) || !call.args.some((arg) => pattern.test(arg))) continue;
      installed.add(program);
      const use = firstUses.get(program);
      if (use?.script !== script) continue;
      const message = `\`${program}\` is used here but installed only further down, so this fails unless the image has it already.`;
      script.report('used-before-created', use.call.node, message, { severity: 'warning' });
    }
    if (!call.isConditional && !call.isTested && !firstUses.has(call.name)) firstUses.set(call.name, step);
  }
}
