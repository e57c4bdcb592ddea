import { changePart } from '../document/store.ts';
import type { Part } from '../document/store.ts';
import { BYTE_ORDER_MARK, bytesOf, textOf } from '../document/text.ts';
import { monaco } from './monaco.ts';

type Model = monaco.editor.ITextModel;

interface Entry {
  model: Model;
  /** What the model shows. Null while it is being made to show something else. */
  bytes: Uint8Array | null;
}

/** One Monaco model for each part that is text, kept in step with the part's bytes in both directions. */
export class PartModels {
  private readonly entries = new Map<number, Entry>();

  get(key: number): Model | null {
    return this.entries.get(key)?.model ?? null;
  }

  sync(parts: Part[]): void {
    const editable = parts.filter(({ bytes }) => textOf(bytes) !== null);
    for (const [key, { model }] of this.entries) {
      if (editable.some((part) => part.key === key)) continue;
      model.dispose();
      this.entries.delete(key);
    }
    for (const part of editable) {
      const text = (textOf(part.bytes) ?? '').replace(/^\ufeff/, '');
      const entry = this.entries.get(part.key) ?? this.create(part, text);
      if (entry.bytes !== part.bytes) {
        entry.bytes = null;
        replaceText(entry.model, text);
        entry.bytes = part.bytes;
      }
      const language = languageOf(part, text);
      if (entry.model.getLanguageId() !== language) monaco.editor.setModelLanguage(entry.model, language);
    }
  }

  private create({ key, bytes }: Part, text: string): Entry {
    const model = monaco.editor.createModel(text, undefined, monaco.Uri.parse(`inmemory://part/${key}`));
    // On Windows, Monaco would give a text of one line CRLF, which breaks a script on the guest.
    if (!text.includes('\r\n')) model.setEOL(monaco.editor.EndOfLineSequence.LF);
    const entry: Entry = { model, bytes };
    model.onDidChangeContent(() => {
      if (!entry.bytes) return;
      const mark = textOf(entry.bytes)?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
      entry.bytes = bytesOf(mark + model.getValue());
      changePart(key, { bytes: entry.bytes });
    });
    this.entries.set(key, entry);
    return entry;
  }
}

/** As one small edit, so that it can be undone and the cursor stays. */
function replaceText(model: Model, text: string): void {
  const { CRLF, LF } = monaco.editor.EndOfLineSequence;
  model.pushStackElement();
  model.pushEOL(text.includes('\r\n') ? CRLF : LF);
  const [old, wanted] = [model.getValue(), text.replace(/\r?\n/g, model.getEOL())];
  let [start, kept] = [0, 0];
  const shortest = Math.min(old.length, wanted.length);
  while (start < shortest && old[start] === wanted[start]) start += 1;
  while (kept < shortest - start && old.at(-1 - kept) === wanted.at(-1 - kept)) kept += 1;
  const range = monaco.Range.fromPositions(
    model.getPositionAt(start),
    model.getPositionAt(old.length - kept),
  );
  model.pushEditOperations([], [{ range, text: wanted.slice(start, wanted.length - kept) }], () => null);
  model.pushStackElement();
}

function languageOf({ name, type = '' }: Part, text: string): string {
  const start = text.slice(0, 200).replace(/^\s*## template:.*\s*/i, '');
  if (/^\s*#(?:!|cloud-boothook)/i.test(start) || /shellscript|boothook/.test(type)) return 'shell';
  if (/^\s*#\s*cloud-config/i.test(start) || type.includes('cloud-config') || /\.ya?ml\b/.test(name))
    return 'yaml';
  return name.endsWith('.sh') ? 'shell' : 'plaintext';
}
