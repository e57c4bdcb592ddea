import { LOG_SOURCES } from '../../app/contract/run-terms.ts';
import type { MaskedDocument } from '../../app/contract/teach-api.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { fillVariables } from '../../app/project/variables.ts';
import { Masker, mapStrings } from '../../app/share/masker.ts';
import { learnEvent } from '../../app/share/redact.ts';
import { secretValues } from '../../app/share/secret-variables.ts';
import { toBytes, toText } from '../../app/userdata/bytes.ts';
import { isText } from '../../app/userdata/layers.ts';
import type { ChunkPlace, Recording } from '../store/recording.ts';

// A secret may straddle two chunks, and none is longer than a private key.
const OVERLAP_BYTES = 16 * 1024;

/** How far one log has been learnt from. */
interface Bookmark {
  chunks: number;
  tail: Buffer;
}

/** Masks what goes to one window while an audience watches it. */
export class Presenter {
  private readonly masker = new Masker();
  private readonly bookmarks = new WeakMap<ChunkPlace[], Bookmark>();
  private readonly learnt = new WeakMap<Recording, { held: string | null }>();
  private documentMasker = new Masker();
  private turn: Promise<unknown> = Promise.resolve();

  /** It replaces the last document's secrets, or each half-typed password would be masked for good. */
  learnDocument(userData: UserData & { checks?: string[] }): void {
    const { files, attachments = [], variables = {}, checks = [] } = userData;
    const masker = new Masker();
    for (const value of secretValues(userData)) masker.remember(value, 'variable');
    for (const text of [...Object.values(variables), ...checks]) masker.learn(toBytes(text));
    for (const { bytes } of [...files.map((file) => fillVariables(file, variables).file), ...attachments])
      masker.learn(bytes);
    this.documentMasker = masker;
  }

  learnRun(recording: Recording): Promise<void> {
    const learning = this.turn.then(() => this.catchUp(recording));
    this.turn = learning.catch(() => {});
    return learning;
  }

  mask<Value>(value: Value): Value {
    // The window sends ids and tags back.
    return mapStrings(value, (text, field) =>
      field === 'id' || field === 'tag' ? text : this.maskText(text),
    );
  }

  maskDocument({ files, variables = {}, checks }: UserData & { checks: string[] }): MaskedDocument {
    return {
      parts: files.map(({ bytes }) => {
        const masked = this.maskBytes(bytes);
        return masked.equals(bytes) ? null : isText(masked) ? toText(masked) : '';
      }),
      hasHiddenValues: [...Object.values(variables), ...checks].some((text) => this.maskText(text) !== text),
    };
  }

  maskBytes(bytes: Uint8Array): Buffer {
    return this.masker.maskBytes(this.documentMasker.maskBytes(bytes));
  }

  private maskText(text: string): string {
    return this.masker.maskText(this.documentMasker.maskText(text));
  }

  private async catchUp(recording: Recording): Promise<void> {
    const { start, heldData: held, state } = recording;
    if (this.learnt.get(recording)?.held !== held) learnEvent(this.masker, { start, data: held });
    this.learnt.set(recording, { held });
    learnEvent(this.masker, [state.checks, state.steps, state.templates]);
    for (const source of LOG_SOURCES) {
      const chunks = recording.chunks[source];
      const bookmark = this.bookmarks.get(chunks) ?? { chunks: 0, tail: Buffer.alloc(0) };
      this.bookmarks.set(chunks, bookmark);
      for (const place of chunks.slice(bookmark.chunks)) {
        const bytes = Buffer.concat([bookmark.tail, await recording.readChunk(place)]);
        this.masker.learnLines(bytes);
        Object.assign(bookmark, { chunks: bookmark.chunks + 1, tail: bytes.subarray(-OVERLAP_BYTES) });
      }
    }
  }
}
