import { child, isOff, isOn, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap } from '../cloud-config/yaml-nodes.ts';
import { namesIn, userEntries } from './boot.ts';
import type { Boot } from './boot.ts';
import { replaceWord } from './edits.ts';
import { excerpt } from './text.ts';

/** Settings on which `useradd` fails, or which give an account that sshd refuses. */
export function checkUserCreation(boot: Boot): void {
  for (const user of userEntries(boot.config)) {
    const name = stringOf(child(user, 'name'));
    if (name === undefined || name === 'root') continue;
    checkOwnGroup(boot, user, name);
    checkShell(boot, user);
  }
}

/** cloud-init creates groups first, and `useradd` then cannot create the group that it names after the user. */
function checkOwnGroup({ config, scripts, reportAt }: Boot, user: YamlMap, name: string): void {
  const hasOtherGroup =
    ['primary_group', 'primary-group'].some((key) => child(user, key)) ||
    ['no_user_group', 'no-user-group'].some((key) => isOn(child(user, key)));
  if (hasOtherGroup || scripts.some(({ stage, text }) => stage.startsWith('boot') && text.includes(name)))
    return;
  const own = isOff(child(user, 'create_groups')) ? undefined : child(user, 'groups');
  if (![own, child(config, 'groups')].some((groups) => namesIn(groups).includes(name))) return;
  const message = `The group ${excerpt(name)} is created before the user of that name, so \`useradd\` fails, and neither this user nor the ones after it exist. Add \`primary_group: ${name.slice(0, 32)}\`.`;
  reportAt('user-not-created', own && namesIn(own).includes(name) ? own : user, message);
}

function checkShell({ config, scripts, isIncomplete, reportAt }: Boot, user: YamlMap): void {
  const node = child(user, 'shell');
  const shell = stringOf(node) ?? '';
  if (!node) return;
  if (/^(bin\/)?(ba|z|da)?sh$/.test(shell)) {
    const meant = `/bin/${shell.replace('bin/', '')}`;
    reportAt(
      'user-not-created',
      node,
      `\`useradd\` fails, because ${excerpt(shell)} is not a full path. Write \`${meant}\`.`,
      {
        edit: replaceWord(`Change to ${meant}`, shell, meant),
      },
    );
    return;
  }
  const extra = /^\/(?:usr\/)?bin\/(zsh|fish)$/.exec(shell)?.[1];
  if (extra === undefined || isIncomplete) return;
  const packages = itemsOf(child(config, 'packages'));
  const isInstalled =
    packages.some((item) => item.kind !== 'scalar' || item.text.includes(extra)) ||
    scripts.some(({ text }) => text.includes(extra));
  if (isInstalled) return;
  const message = `Cloud images come without ${extra}, and sshd refuses a user whose shell is missing. Add it to \`packages\`.`;
  reportAt('ssh-locked-out', node, message, { severity: 'warning' });
}
