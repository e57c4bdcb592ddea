import { create } from 'zustand';
import { emptyPreview } from '../../app/contract/preview.ts';
import type { Preview, PreviewRequest } from '../../app/contract/preview.ts';
import type { CarrierId } from '../../app/delivery/carriers.ts';
import { chosenIn, useClouds } from '../clouds/store.ts';
import { api, info, messageOf } from '../connection/api.ts';
import { coalesced } from '../connection/pacing.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { useSandboxImages } from '../launch/sandbox-images.ts';

export const usePreview = create<{ view: PreviewRequest['view']; preview: Preview }>(() => ({
  view: 'wire',
  preview: emptyPreview(),
}));

export function previewRequest(view: PreviewRequest['view']): PreviewRequest {
  const { provider, image, target, gzip, verbatim, trace } = useSettings.getState();
  const { images } = useSandboxImages.getState();
  const { preset, catalog } = useClouds.getState();
  const chosen =
    provider === 'sandbox'
      ? (images.find(({ id }) => id === image) ?? images[0])
      : preset && chosenIn(catalog, preset).image;
  const family = chosen ? chosen.family : target;
  return {
    userData: currentProject(),
    provider: provider as CarrierId,
    target: info.targets.find(({ id }) => id === family)?.id,
    gzip,
    verbatim,
    trace: trace && !verbatim,
    view,
  };
}

let refresh = (): void => {};

/** Drops what is on show, and asks for it again. */
export function reloadPreview(): void {
  usePreview.setState({ preview: emptyPreview() });
  refresh();
}

/** From now on the preview follows the document. A reply to anything but the latest state is dropped. */
export function followDocument(): void {
  let revision = 0;
  const request = coalesced(async () => {
    const asked = revision;
    const preview = await api
      .preview(previewRequest(usePreview.getState().view))
      .catch((error: unknown) => ({ ...emptyPreview(), failure: messageOf(error) }));
    if (asked === revision) usePreview.setState({ preview });
  });
  refresh = (): void => {
    revision += 1;
    request();
  };

  useDocument.subscribe((now, before) => {
    if (
      (['parts', 'attachments', 'variables', 'secrets'] as const).some(
        (field) => now[field] !== before[field],
      )
    )
      refresh();
  });
  useSettings.subscribe(refresh);
  useClouds.subscribe(refresh);
  usePreview.subscribe((now, before) => now.view !== before.view && refresh());
  refresh();
}
