import { asBuffer, toBytes } from '../userdata/bytes.ts';
import type { SourceFile } from '../userdata/source.ts';

export interface Attachment {
  /** Its name in the project's folder. */
  name: string;
  /** Where it lands on the guest. */
  path: string;
  mode: string;
  bytes: Uint8Array;
}

// It comes last and prepends, so that no part can replace it and a part's own `write_files` still has the last word.
const ADD_TO_WRITE_FILES = 'list(prepend)+dict(no_replace,recurse_list)+str()';

/** `write_files` runs in the network stage, long before scripts and `runcmd`. */
export function attachmentsPart(attachments: readonly Attachment[]): SourceFile {
  const entries = attachments.map(({ path, mode, bytes }) =>
    [
      `  - path: ${JSON.stringify(path)}`,
      `permissions: "${mode}"`,
      'encoding: b64',
      `content: "${asBuffer(bytes).toString('base64')}"`,
    ].join('\n    '),
  );
  return {
    name: 'attached files',
    bytes: toBytes(`#cloud-config\nwrite_files:\n${entries.join('\n')}\n`),
    merge: ADD_TO_WRITE_FILES,
  };
}
