import { FirstbootError } from '../errors.ts';
import { toText } from '../userdata/bytes.ts';
import { isMime } from '../userdata/formats.ts';
import { peel } from '../userdata/layers.ts';
import { openArchives, readTopLevelParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { SourceFile } from '../userdata/source.ts';
import { checkLayers } from './bytes.ts';
import { checkMimeFrame } from './mime.ts';
import { FileReport } from './report.ts';

const DAMAGE_CODES = new Set(['gzip-damaged', 'mime-unreadable']);

export interface OpenedFile {
  findings: FileReport;
  parts: Part[];
  /** Closed. What they hold is among the parts. */
  archives: Part[];
}

/** Takes off a file's layers and splits it into parts. Damage is a finding; input past the limits still throws. */
export async function openFile(file: SourceFile): Promise<OpenedFile> {
  let findings = new FileReport(file.name, '', false);
  try {
    const peeled = peel(file.bytes, file.name);
    const isEditable = peeled.layers.every(({ kind }) => kind === 'utf-8-bom');
    findings = new FileReport(file.name, toText(isEditable ? file.bytes : peeled.content), isEditable);
    const { content } = peeled;
    const isReadable =
      checkLayers(peeled, findings.report) &&
      (!isMime(content) || checkMimeFrame(toText(content), findings.report));
    const topLevel = isReadable ? await readTopLevelParts({ ...file, bytes: content }) : [];
    const parts = await openArchives(topLevel);
    if (isReadable && parts.length === 0)
      findings.report('empty-user-data', null, 'The file holds no parts, so nothing is set up.');
    return { findings, parts, archives: topLevel.filter(({ type }) => type === 'text/cloud-config-archive') };
  } catch (error) {
    if (!(error instanceof FirstbootError && DAMAGE_CODES.has(error.code))) throw error;
    const line = Number(/^The part on line (\d+)/.exec(error.message)?.[1]) || null;
    findings.report(
      error.code === 'mime-unreadable' ? 'mime-invalid' : 'gzip-damaged',
      line,
      `${error.message} cloud-init cannot use it.`,
    );
    return { findings, parts: [], archives: [] };
  }
}
