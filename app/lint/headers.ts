import { FACTS } from '../cloud-config/facts.ts';
import { insertAbove, insertBelow, replaceMatch, replaceText } from './edits.ts';
import type { Edit } from './edits.ts';
import type { Report } from './report.ts';
import type { Scope } from './scope.ts';
import { closest, excerpt, lineFinder } from './text.ts';

const HEADERS = ['#cloud-config', '#cloud-config-archive', '#cloud-boothook', '#include', '#part-handler'];
export const JINJA_HEADER = '## template: jinja';
const COMMON_COMMAND =
  /^[ \t]*(?:sudo|apt|apt-get|yum|dnf|echo|mkdir|touch|curl|wget|systemctl|export|set|cd|cat|chmod|cp|docker|useradd) /m;
const INTERPRETERS = ['bash', 'sh', 'dash', 'zsh', 'ksh', 'ash', 'env', 'python3', 'perl'];

/** Says why cloud-init does not recognise a part, and gives the type that its author most likely meant. */
export function explainUnrecognised({ text, report }: Scope): string | null {
  const lineAt = lineFinder(text);
  const start = text.search(/\S/);
  const firstLine = (text.slice(start, start + 200).split('\n')[0] ?? '').trim();
  const ignored = 'so cloud-init ignores all of it';

  const meant = meantHeader(firstLine);
  if (meant !== null) {
    report(
      'header-misspelt',
      lineAt(start),
      `${excerpt(firstLine)} is not a header, ${ignored}. Write \`${meant}\`.`,
      {
        edit: replaceText(`Change to ${meant}`, firstLine, meant),
      },
    );
    return meant === '#cloud-config' ? 'text/cloud-config' : null;
  }
  if (/^content-type: *multipart\//im.test(text.slice(0, 4096))) {
    const problem = /mime-version:/i.test(text.slice(0, 4096))
      ? 'does not start with a header on its very first line'
      : 'has no `MIME-Version: 1.0` header in its first 4,096 bytes';
    const edit = /^content-type:.*[^;]$/i.test(firstLine) && start === 0 && problem.startsWith('has');
    report('mime-invalid', 1, `This looks like MIME but ${problem}, ${ignored}.`, {
      edit: edit ? insertAbove('Add the MIME-Version header', 'MIME-Version: 1.0') : undefined,
    });
    return null;
  }
  const late = /^(#cloud-config|#cloud-boothook|## template: jinja|#!\/[^\n]{1,80}?)[ \r]*$/m.exec(text);
  if (late?.[1]) {
    report(
      'header-not-first',
      lineAt(start),
      `${excerpt(late[1])} on line ${lineAt(late.index)} counts only as the first line, ${ignored}.`,
      {
        edit: { ...insertAbove(`Put ${late[1]} first`, late[1]), line: 1 },
      },
    );
    return late[1] === '#cloud-config' ? 'text/cloud-config' : null;
  }
  if (looksLikeCloudConfig(text)) {
    report('header-missing', 1, `The first line is not \`#cloud-config\`, ${ignored}.`, {
      edit: insertAbove('Add #cloud-config', '#cloud-config'),
    });
    return 'text/cloud-config';
  }
  if (COMMON_COMMAND.test(text)) {
    report(
      'shebang-missing',
      1,
      `These commands have no \`#!\` line, ${ignored}. Start with \`#!/bin/bash\`.`,
      {
        edit: { title: 'Add #!/bin/bash', rewrite: (line) => ['#!/bin/bash', line] },
      },
    );
    return null;
  }
  if (/^(<powershell>|<script>|#ps1|rem cmd|\{\s*"ignition")/i.test(text.slice(start, start + 40))) {
    const message = `This is meant for a Windows agent or Ignition, ${ignored}.`;
    report('header-missing', 1, message, { severity: 'warning' });
    return null;
  }
  const advice = /^(file:\/\/|@|\.{0,2}\/)\S+$/.test(text.trim())
    ? 'It is the name of a file: send the content instead.'
    : 'Start it with `#cloud-config`, or with `#!/bin/sh` for a script.';
  report('header-missing', 1, `The first line names no format, ${ignored}. ${advice}`);
  return null;
}

function meantHeader(firstLine: string): string | null {
  if (/^#* *template *: *jinja2?$/i.test(firstLine)) return JINJA_HEADER;
  const shebang = /^(?:# +!|!#|!|#) ?(\/(?:usr\/)?bin\/\w+(?: \w+)?)$/.exec(firstLine);
  if (shebang) return `#!${shebang[1]}`;
  if (/^#+ *cloud[-_ ]?init$/i.test(firstLine)) return '#cloud-config';
  return closest(firstLine.replace(/^#*/, '#').replace(/:$/, ''), HEADERS);
}

export function looksLikeCloudConfig(text: string): boolean {
  for (const [, key = ''] of text.matchAll(/^[ {]{0,8}"?([\w-]{1,40})"?:(?=\s|$)/gm)) {
    if (Object.hasOwn(FACTS.keys, key) && key !== 'version') return true;
  }
  return false;
}

/** `text` is what the kernel is asked to execute. */
export function checkShebang(text: string, report: Report): void {
  const start = text.search(/\S/);
  if (!text.startsWith('#!', start)) {
    report('shebang-missing', 1, 'The script has no `#!` line, so it fails with "Exec format error".', {
      edit: insertAbove('Add #!/bin/bash', '#!/bin/bash'),
    });
    return;
  }
  const line = lineFinder(text)(start);
  const indent = start - text.lastIndexOf('\n', start) - 1;
  if (start > 0) {
    const edit: Edit = {
      title: 'Move #! to the very start',
      dropsLines: line - 1,
      rewrite: (last) => (last.trimStart().startsWith('#!') ? [last.slice(indent)] : null),
    };
    const message =
      'White space comes before `#!`. cloud-init takes this for a script, but the kernel refuses it with "Exec format error".';
    report('shebang-not-first', 1, message, { edit });
  }
  checkInterpreter(text.slice(start), line, report);
}

export function checkInterpreter(script: string, line: number, report: Report): void {
  const [, path = '', rest = ''] = /^#![ \t]*([^\s]*)([^\n]*)/.exec(script) ?? [];
  const [, folder = '', name = ''] = /^(.*\/)?([^/]*)$/.exec(path.slice(0, 200)) ?? [];
  const fail = (why: string, meant?: string | null): void => {
    const advice = meant ? ` Write \`#!${meant}\`.` : '';
    report('shebang-invalid', line, `${why}, so the script cannot be started.${advice}`, {
      edit: meant ? replaceText(`Change to ${meant}`, path, meant) : undefined,
    });
  };
  const isKnown = INTERPRETERS.includes(name);
  const isSystemFolder = /^\/(usr\/)?bin\/$/.test(folder);
  // cloud-init's working directory is the root, so `bin/sh` happens to work.
  if (isKnown && /^(usr\/)?bin\/$/.test(folder)) return;
  if (/^\/?cloud-config/.test(path)) fail('`#!` makes this a script instead of a cloud-config');
  else if (!path.startsWith('/') || name === '') {
    fail(`${excerpt(`#!${path}`)} is not the full path of a program`, isKnown ? `/usr/bin/${name}` : null);
  } else if (isKnown && /^\/(user\/bin|usr|bash|bin\/env|usr\/bin\/env|bni|usr\/bni)\/$|^\/$/.test(folder)) {
    fail(`${excerpt(path)} does not exist`, `/usr/bin/${name}`);
  } else if (
    isSystemFolder &&
    name !== 'bash' &&
    /^(?!rbash|dash|ash)/.test(name) &&
    closest(name, ['bash'])
  ) {
    fail(`${excerpt(path)} does not exist`, `${folder}bash`);
  } else if ((isSystemFolder && name === 'python') || (name === 'env' && rest.trim() === 'python')) {
    const message = 'Most current images have no `python`, so the script cannot be started. Write `python3`.';
    report('shebang-invalid', line, message, {
      severity: 'warning',
      edit: replaceMatch('Change to python3', /python\b/, 'python3'),
    });
  } else if (name === 'env' && /^\s+[^-\s]\S*\s+\S/.test(rest)) {
    fail(`Linux passes ${excerpt(rest)} to env as one word. Use \`env -S\`, or \`set\` in the script`);
  } else if (/^(ba)?sh$/.test(name) && /^\s+-\w+\s+\S/.test(rest)) {
    fail(`Linux passes ${excerpt(rest)} to the shell as one option. Use \`set\` on the next line`);
  } else if (/^(ba)?sh$/.test(name) && /^\s+[^-+\s]/.test(rest)) {
    fail(`The shell takes ${excerpt(rest)} for the name of a file. Commands start on the next line`);
  }
}

/** cloud-init cuts off the header and the white space after it, and executes the rest. */
export function checkBoothook({ text, report }: Scope): void {
  const header = text.startsWith('#cloud-boothook') ? '#cloud-boothook'.length : 0;
  const start = header + text.slice(header).search(/\S|$/);
  const line = lineFinder(text)(start);
  if (text.startsWith('#!', start)) checkInterpreter(text.slice(start), line, report);
  else if (header === 0 && /^#cloud-boothook/i.test(text.slice(start, start + 20))) {
    const message =
      'This header is cut off only if it is in lower case at the very start. Left in place, it hides the `#!` line, and the boothook cannot be executed.';
    report('shebang-not-first', line, message);
  } else if (start < text.length) {
    const edit =
      header > 0 ? insertBelow('Add #!/bin/sh', '#!/bin/sh') : insertAbove('Add #!/bin/sh', '#!/bin/sh');
    report(
      'shebang-missing',
      line,
      'The boothook has no `#!` line after its header, so it cannot be executed.',
      {
        edit: { ...edit, line: 1 },
      },
    );
  }
}

export function checkInclude({ text, report }: Scope): void {
  if (/^#include(-once)?$/i.test(text.trim()))
    report('include-invalid', 1, 'No URL follows, so nothing is included.');
  text.split('\n').forEach((line, index) => {
    const url = line.replace(/^#include(-once)?\s*/i, '');
    if (url.startsWith('#') || /^\s*(?:(?:https?|ftps?|file):\/\/\S|\/|$)/i.test(url)) return;
    const message = `${excerpt(url)} is not an http, https, ftp or file URL. A failed include aborts cloud-init before users and keys are set up.`;
    report('include-invalid', index + 1, message);
  });
}

export function checkPartHandler({ text, report }: Scope): void {
  for (const name of ['list_types', 'handle_part']) {
    if (text.includes(name)) continue;
    report('part-handler-invalid', 1, `The part handler defines no \`${name}\`, so it handles no part.`);
  }
}
