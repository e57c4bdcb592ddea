import { child } from '../cloud-config/yaml-nodes.ts';
import { namesIn, userEntries } from './boot.ts';
import type { Boot } from './boot.ts';

const FOREIGN_TOOLS = {
  apt: /^(yum|dnf|amazon-linux-extras|zypper|apk)$/,
  dnf: /^(apt|apt-get|dpkg|add-apt-repository|zypper|apk)$/,
};

/** What was written for another family of images than the target. */
export function checkDistribution(boot: Boot): void {
  const { target, config, reportAt } = boot;
  if (!target) return;
  for (const { script, call } of boot.steps) {
    // In a branch, the script has probably looked at the distribution first.
    if (!FOREIGN_TOOLS[target.packageManager].test(call.name) || call.isConditional || call.isTested)
      continue;
    const message = `${target.label} images have no \`${call.name}\`, so this fails with "not found". Use \`${target.packageManager}\`, or list the packages under \`packages\`.`;
    script.report('wrong-distribution', call.node, message, {
      severity: script.scope.isGuess ? 'warning' : 'error',
    });
  }
  const otherGroup = target.adminGroup === 'sudo' ? 'wheel' : 'sudo';
  for (const user of userEntries(config)) {
    const groups = child(user, 'groups');
    const names = namesIn(groups);
    if (!groups || child(user, 'sudo') || !names.includes(otherGroup) || names.includes(target.adminGroup))
      continue;
    const message = `On ${target.label} images the group \`${otherGroup}\` gives no rights, so this user cannot use sudo. Use \`${target.adminGroup}\`.`;
    reportAt('wrong-distribution', groups, message, { severity: 'warning' });
  }
}
