// What an adapter supplies if its cloud has templates and managed groups. Scaling and healing stay with the cloud.
import type { CarriedBytes, InstanceView, Maker, Order } from './cloud.ts';

export interface Template {
  /** It names one content for good: on AWS `name:version`, with the version as a number. */
  id: string;
  carried: CarriedBytes;
}

export interface Member extends InstanceView {
  /** Unlike `id`, which the other calls take, it differs for an instance that was recreated under the same name. */
  incarnation: string;
  name: string;
  /** Null if it was made from no template, as an instance that was attached by hand is. */
  templateId: string | null;
  /** The group is removing it. */
  isLeaving: boolean;
}

export interface GroupView {
  /** How many members it is meant to have. */
  size: number;
  /** What a new member would be made from. */
  templateId: string;
  /** Only those that exist. */
  members: Member[];
  /** Why the cloud could not make a member, if it says so. It is asked for only while members are missing. */
  complaint: string | null;
}

/** What changes from one template to the next. What is left out stays as it was. */
export type TemplateChanges = Pick<Order, 'wire' | 'extraFields' | 'startupScript'> &
  Partial<Pick<Order, 'image' | 'size'>>;

export interface GroupsApi {
  listTemplates(region: string): Promise<{ id: string; label: string }[]>;
  /** On AWS, a name alone stands for the latest version. Null if there is no such template. */
  readTemplate(region: string, id: string): Promise<Template | null>;
  /** A template for the user to keep: it has no mark, no time to live and no launch key. Gives its id. */
  createTemplate(name: string, order: Order, signal: AbortSignal): Promise<string>;
  /** The same as a copy of another. On AWS, if both have one name, it is a new version. Nothing is made the default. */
  deriveTemplate(
    name: string,
    from: { region: string; id: string },
    changes: TemplateChanges,
    signal: AbortSignal,
  ): Promise<string>;

  listGroups(region: string): Promise<{ name: string; size: number }[]>;
  /** The number of calls does not grow with the members, but for paging. Null if there is no such group. */
  inspect(region: string, name: string): Promise<GroupView | null>;
  /** Makes the groundwork, a `template` and a `group`. The group's name is the mark's text, and members carry the mark. */
  create(order: Order, size: number, maker: Maker): Promise<void>;
  /** Gives a group of ours other user-data for its new members, as a resource of the kind `template-N` if it takes one. */
  update(
    place: { mark: Order['mark']; region: string },
    revision: number,
    changes: TemplateChanges,
    maker: Maker,
  ): Promise<void>;
  resize(region: string, name: string, size: number): Promise<void>;
}
