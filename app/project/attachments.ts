import type { Finding } from '../lint/finding.ts';
import { asBuffer, toBytes } from '../userdata/bytes.ts';
import { asciiString } from '../userdata/compose.ts';
import type { SourceFile } from '../userdata/source.ts';

export interface Attachment {
  /** Its name in the project's folder. */
  name: string;
  /** Where it lands on the guest. */
  path: string;
  mode: string;
  bytes: Uint8Array;
}

const PART_NAME = 'attached files';
const FIRST_ENTRY_LINE = 3;
const LINES_PER_ENTRY = 4;
// It comes last and prepends, so that no part can replace it and a part's own `write_files` still has the last word.
const ADD_TO_WRITE_FILES = 'list(prepend)+dict(no_replace,recurse_list)+str()';

/** `write_files` runs in the network stage, long before scripts and `runcmd`. */
export function attachmentsPart(attachments: readonly Attachment[]): SourceFile {
  const entries = attachments.map(({ path, mode, bytes }) =>
    [
      `  - path: ${asciiString(path)}`,
      `permissions: "${mode}"`,
      'encoding: b64',
      `content: "${asBuffer(bytes).toString('base64')}"`,
    ].join('\n    '),
  );
  return {
    name: PART_NAME,
    bytes: toBytes(`#cloud-config\nwrite_files:\n${entries.join('\n')}\n`),
    merge: ADD_TO_WRITE_FILES,
  };
}

/** The user never sees the generated part, so a finding in it is given to the attachment. */
export function inAttachment(finding: Finding, attachments: readonly Attachment[]): Finding {
  if (finding.file !== PART_NAME) return finding;
  const { severity, rule, message, line } = finding;
  const index = Math.floor(((line ?? 0) - FIRST_ENTRY_LINE) / LINES_PER_ENTRY);
  return { file: attachments[index]?.name ?? PART_NAME, line: null, severity, rule, message };
}
