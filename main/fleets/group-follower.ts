// Follows a group's membership. One look at the group serves all of its members, however many there are.
import { setTimeout as sleep } from 'node:timers/promises';
import { makeMark } from '../../app/cloud/mark.ts';
import type { WaitOptions } from '../../app/contract/launch.ts';
import { LATE_MEMBERS_WARNING } from '../../app/contract/steps.ts';
import { plural } from '../../app/contract/wording.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Cause, Sources } from '../../app/run/events.ts';
import type { MemberState } from '../../app/run/fleet-state.ts';
import type { CloudApi } from '../cloud/cloud.ts';
import type { GroupView, GroupsApi, Member } from '../cloud/groups.ts';
import { beginRun, continueRun } from '../runs/active-run.ts';
import type { Drive } from '../runs/active-run.ts';
import { addNote, announceWait } from '../runs/watch-context.ts';
import { hasRunOut, watchInstance } from '../runs/watch-instance.ts';
import type { Watched } from '../runs/watch-instance.ts';
import type { SshTarget } from '../ssh/connection.ts';
import type { Home } from '../store/home.ts';
import { Fleet, bareCause } from './fleet.ts';
import { isUnreadable, readMembers } from './read-fleet.ts';
import { TemplateSources } from './sources.ts';

export interface FollowedGroup {
  api: CloudApi;
  groups: GroupsApi;
  region: string;
  name: string;
  options: WaitOptions;
  /** Go on after every member has its verdict, until the run is stopped. */
  isEndless: boolean;
  isPrivate: boolean;
  ownKey?: string | undefined;
  /** The user's files behind the group's templates, where they are known. */
  known: (readonly [templateId: string, sources: Sources])[];
  /** What the template that the group has at the first look should hold. */
  expected: Sources | null;
  targetFor(host: string, incarnation: string): Promise<SshTarget>;
  /** A group that was just asked for may not be listed yet. */
  isInDoubt?: () => boolean;
}

export function followGroup(home: Home, group: FollowedGroup, drive: Drive): Promise<void> {
  return new GroupFollower(home, group, drive).follow();
}

class GroupFollower {
  private readonly home: Home;
  private readonly group: FollowedGroup;
  private readonly drive: Drive;
  private readonly fleet: Fleet;
  private readonly sources: TemplateSources;
  /** Aborting one ends its member's watch with the verdict that it has by then. */
  private readonly watched = new Map<string, AbortController>();
  private view: GroupView | null = null;

  constructor(home: Home, group: FollowedGroup, drive: Drive) {
    this.home = home;
    this.group = group;
    this.drive = drive;
    this.fleet = new Fleet(home, drive, group.options.parallel);
    this.sources = new TemplateSources(group.groups, group.region, group.known);
  }

  async follow(): Promise<void> {
    if (this.group.options.steps.length > 0)
      addNote(this.drive.recording, 'late-members', LATE_MEMBERS_WARNING);
    const causes: Cause[] = [];
    await this.fleet.run(async () => {
      causes.push(...(await this.lookUntilOver()));
      for (const ending of this.watched.values()) ending.abort();
    });
    await this.fleet.conclude(causes);
  }

  private async lookUntilOver(): Promise<Cause[]> {
    const { api, groups, region, name, options, isEndless, isInDoubt } = this.group;
    const { recording, stop } = this.drive;
    const deadline = isEndless ? Infinity : Date.now() + options.timeoutSeconds * 1000;
    for (
      ;
      Date.now() < deadline && !hasRunOut(recording);
      await sleep(api.pace.pollMs, undefined, { signal: stop })
    ) {
      // Asked first: the group must be seen whole after its last verdict, or a replacement would be missed.
      const wasIdle = !this.fleet.isBusy;
      try {
        const view = await groups.inspect(region, name);
        if (!view && isInDoubt?.()) continue;
        await this.takeIn(view);
        if (!view)
          return [
            bareCause(
              'group-incomplete',
              `The group ${name} is gone.`,
              "Look in the provider's activity log for what removed it.",
            ),
          ];
        const present = view.members.filter(({ isLeaving }) => !isLeaving).length;
        const isWhole = wasIdle && !this.fleet.isBusy && present === view.size;
        if (isWhole && !isEndless)
          return present > 0
            ? []
            : [bareCause('group-incomplete', `The group ${name} has no members.`, 'Resize it.')];
        announceWait(recording, 'members', describeGroup(present, view, isWhole));
      } catch (error) {
        // Members go on being watched over SSH while the API does not answer.
        if (!(error instanceof FirstbootError) || (!this.view && error.code !== 'cloud-unanswered'))
          throw error;
        announceWait(recording, 'members', error.message);
      }
    }
    return this.whyIncomplete();
  }

  /** Members that are only slow say so themselves. */
  private whyIncomplete(): Cause[] {
    const { view } = this;
    const present = view?.members.filter(({ isLeaving }) => !isLeaving).length ?? 0;
    if (view && present > 0 && present === view.size) return [];
    const message = view
      ? `When time ran out: ${describeGroup(present, view, false)}`
      : 'The provider never listed the group.';
    return [
      bareCause(
        'group-incomplete',
        message,
        "The group's own activity log says why. If it is only slow, raise the timeout.",
      ),
    ];
  }

  private async takeIn(view: GroupView | null): Promise<void> {
    const { recording } = this.drive;
    if (view) this.recordGroup(view);
    this.view = view;
    const staying = view?.members.filter(({ isLeaving }) => !isLeaving) ?? [];
    for (const known of recording.state.members) {
      if (known.leftAt !== null || staying.some(({ incarnation }) => incarnation === known.incarnation))
        continue;
      this.recordMember(known, { hasLeft: true });
      this.watched.get(known.incarnation ?? '')?.abort();
      this.watched.delete(known.incarnation ?? '');
    }
    for (const member of staying) {
      const isOutdated = await this.sources.differ(member.templateId, view?.templateId ?? '');
      const known = recording.state.members.find(
        ({ incarnation, leftAt }) => incarnation === member.incarnation && leftAt === null,
      );
      if (!this.watched.has(member.incarnation)) await this.watch(member, known, isOutdated);
      else if (known && known.isOutdated !== isOutdated) this.recordMember(known, { isOutdated });
    }
  }

  private recordGroup({ size, templateId, complaint }: GroupView): void {
    const { recording } = this.drive;
    const { expected, name } = this.group;
    if (expected && !this.view) {
      this.sources.bind(templateId, expected);
      recording.append({ type: 'template', id: templateId, ...expected });
    }
    const last = recording.state.group;
    if (last?.size !== size || last.templateId !== templateId || last.complaint !== complaint)
      recording.append({ type: 'group', name, size, templateId, complaint });
  }

  private recordMember(
    { leftAt, ...member }: MemberState,
    changes: { hasLeft?: boolean; isOutdated?: boolean },
  ): void {
    this.drive.recording.append({ type: 'member', ...member, hasLeft: leftAt !== null, ...changes });
  }

  /** `known` is its run from before a crash, which is carried on unless it has its verdict. */
  private async watch(member: Member, known: MemberState | undefined, isOutdated: boolean): Promise<void> {
    const { home, fleet } = this;
    const { start, state } = this.drive.recording;
    const sources = await this.sources.of(member.templateId);
    const ending = new AbortController();
    const [found] = known ? await readMembers(home, { ...state, members: [known] }) : [];
    const earlier = found && !isUnreadable(found) ? found : undefined;
    // A new run takes the place of one whose recording is lost.
    if (known && !earlier) this.recordMember(known, { hasLeft: true });
    this.watched.set(member.incarnation, ending);
    if (earlier?.state.outcome) return;

    const drive = (own: Drive): Promise<void> => watchInstance(this.asWatched(member, ending.signal), own);
    const { provider, image, allowEmpty, checks, steps } = start;
    const fields = {
      name: member.name,
      provider,
      image,
      fault: null,
      allowEmpty,
      checks,
      steps,
      fleet: fleet.id,
      ...sources,
    };
    const run = await (earlier ? continueRun(home, earlier.state.id, drive) : beginRun(home, fields, drive));
    fleet.add(run, { name: member.name, incarnation: member.incarnation, isOutdated });
  }

  private asWatched({ id, incarnation }: Member, isOver: AbortSignal): Watched {
    const { api, region, options, isPrivate, ownKey } = this.group;
    // These calls go by the instance's id, and a group of the user's own has no mark.
    const place = { mark: makeMark(this.fleet.id, null, 0), region };
    const [readConsole, readBack] = [
      api.readConsole?.bind(api, place, id),
      api.readBack?.bind(api, place, id),
    ];
    let nextConsoleAt = 0;
    return {
      options,
      ownKey,
      isOver,
      host: null,
      takeTurn: this.fleet.turns.take,
      targetAt: (host) => this.group.targetFor(host, incarnation),
      instance: {
        pollMs: api.pace.pollMs,
        inspect: async () => {
          const now = this.view?.members.find(
            (other) => other.incarnation === incarnation && !other.isLeaving,
          );
          return now ? { state: now.state, host: isPrivate ? now.privateAddress : now.publicAddress } : null;
        },
        // All members together read one console for each look at the group.
        readConsole:
          readConsole &&
          (async () => {
            if (Date.now() < nextConsoleAt) return new Uint8Array();
            nextConsoleAt = Date.now() + api.pace.pollMs * this.watched.size;
            return readConsole();
          }),
        readBack,
      },
    };
  }
}

function describeGroup(present: number, { size, complaint }: GroupView, isWhole: boolean): string {
  if (isWhole) return 'Every member has its verdict. Those that the cloud adds are watched too.';
  return `The group has ${present} of ${plural(size, 'member')}.${complaint ? ` The provider says: ${complaint}` : ''}`;
}
