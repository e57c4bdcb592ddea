// What each member of a group should hold.
import { STARTUP_SCRIPT_TYPE } from '../../app/contract/launch-terms.ts';
import type { Sources } from '../../app/run/events.ts';
import { toStoredBytes } from '../../app/run/stored-files.ts';
import type { CarriedBytes } from '../cloud/cloud.ts';
import type { GroupsApi } from '../cloud/groups.ts';

const NOTHING: Sources = { files: [], payload: null };

/** A member is held against its own template, so that an older one is not taken for a failed delivery. */
export class TemplateSources {
  private readonly groups: GroupsApi;
  private readonly region: string;
  private readonly known: Map<string, Sources>;

  /** `known` are the user's own files, for the templates that were made from them. */
  constructor(groups: GroupsApi, region: string, known: Iterable<readonly [string, Sources]>) {
    this.groups = groups;
    this.region = region;
    this.known = new Map(known);
  }

  bind(templateId: string, sources: Sources): void {
    this.known.set(templateId, sources);
  }

  /** Nothing in particular is expected of a member whose template is unknown or deleted. */
  async of(templateId: string | null): Promise<Sources> {
    if (templateId === null) return NOTHING;
    const sources = this.known.get(templateId) ?? (await this.read(templateId));
    this.known.set(templateId, sources);
    return sources;
  }

  async differ(left: string | null, right: string): Promise<boolean> {
    if (left === null || left === right) return false;
    return contentOf(await this.of(left)) !== contentOf(await this.of(right));
  }

  private async read(templateId: string): Promise<Sources> {
    const template = await this.groups.readTemplate(this.region, templateId);
    const sources = template ? sourcesIn(template.carried) : NOTHING;
    // The same bytes from the user's own files have the better line numbers.
    return [...this.known.values()].find((other) => contentOf(other) === contentOf(sources)) ?? sources;
  }
}

function sourcesIn(carried: CarriedBytes): Sources {
  const [payload, script] = [carried['user-data'], carried['startup-script']].map((bytes) =>
    bytes?.length ? toStoredBytes(bytes) : null,
  );
  return {
    payload: payload ?? null,
    files: [
      ...(payload ? [{ name: 'user-data', data: payload }] : []),
      ...(script ? [{ name: 'startup-script', data: script, type: STARTUP_SCRIPT_TYPE }] : []),
    ],
  };
}

function contentOf({ payload, files }: Sources): string {
  return `${payload} ${files.find(({ type }) => type === STARTUP_SCRIPT_TYPE)?.data}`;
}
