import { setTimeout as sleep } from 'node:timers/promises';
import type { Asked } from '../store/ledger.ts';
import type { CloudApi, InstanceView, Place, Resource } from './cloud.ts';
import { ifCloudFails } from './errors.ts';

/**
 * The resources of one launch: what was asked for, held against what the API lists.
 * The lists lag, so "not listed" means gone only for what was once listed, or was asked for long ago.
 */
export class Holdings {
  readonly api: CloudApi;
  readonly place: Place;
  private asked: Asked[];
  private readonly save: (asked: Asked[]) => Promise<void>;

  /** A sweep knows of nothing that was asked for, and has no ledger to tell. */
  constructor(api: CloudApi, place: Place, asked: Asked[] = [], save: Holdings['save'] = async () => {}) {
    this.api = api;
    this.place = place;
    this.asked = asked;
    this.save = save;
  }

  idOf(kind: string): string | null {
    return this.asked.find((other) => other.kind === kind)?.id ?? null;
  }

  /** It was asked for, and may yet turn up. Without a kind, whether that holds for anything. */
  isInDoubt(kind?: string): boolean {
    return this.asked.some(
      (other) =>
        other.kind === (kind ?? other.kind) &&
        !other.isSeen &&
        Date.now() < other.askedAt + this.api.pace.doubtMs,
    );
  }

  async find(): Promise<Resource[]> {
    const found = (await this.api.find(this.place)).filter(({ mark }) => mark.text === this.place.mark.text);
    await this.noteSeen(found);
    return found;
  }

  /** Null once it can no longer turn up. A look that fails before then is tried again. */
  async waitFor(kind: string, signal: AbortSignal): Promise<Resource | null> {
    for (; ; await sleep(this.api.pace.pollMs, undefined, { signal })) {
      const isLastLook = !this.isInDoubt(kind);
      const listed = await (isLastLook ? this.find() : this.find().catch(ifCloudFails([])));
      const found = listed.find((resource) => resource.kind === kind);
      if (found || isLastLook) return found ?? null;
    }
  }

  async inspect(): Promise<InstanceView | null> {
    const view = await this.api.inspect(this.place);
    if (view) await this.noteSeen([{ kind: 'instance', id: view.id }]);
    return view;
  }

  noteAsked(kind: string): Promise<void> {
    return this.change([...this.without(kind), { kind, askedAt: Date.now(), id: null, isSeen: false }]);
  }

  noteRefused(kind: string): Promise<void> {
    return this.change(this.without(kind));
  }

  noteMade(kind: string, id: string): Promise<void> {
    return this.change(
      this.asked.map((other) => (other.kind === kind ? { ...other, id, askedAt: Date.now() } : other)),
    );
  }

  private async noteSeen(found: Pick<Resource, 'kind' | 'id'>[]): Promise<void> {
    const asked = this.asked.map((other) => {
      const seen = other.isSeen ? undefined : found.find(({ kind }) => kind === other.kind);
      return seen ? { ...other, id: seen.id, isSeen: true } : other;
    });
    // Forgetting this costs only a wait, so a full disk is no reason to stop a destroy.
    if (asked.some((other, index) => other !== this.asked[index])) await this.change(asked).catch(() => {});
  }

  private without(kind: string): Asked[] {
    return this.asked.filter((other) => other.kind !== kind);
  }

  private change(asked: Asked[]): Promise<void> {
    this.asked = asked;
    return this.save(asked);
  }
}
