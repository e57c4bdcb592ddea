// The only raw messaging on this side. Everything else calls `api`.
import { createORPCClient } from '@orpc/client';
import type { ClientLink } from '@orpc/client';
import { RPCLink as PortLink } from '@orpc/client/message-port';
import { RPCLink as SocketLink } from '@orpc/client/websocket';
import type { ContractRouterClient } from '@orpc/contract';
import { create } from 'zustand';
import type { contract } from '../../app/contract/api.ts';
import { bytesSerializer } from '../../app/contract/bytes-serializer.ts';
import { CONNECT_CHANNEL } from '../../app/contract/desktop.ts';
import type { DesktopBridge } from '../../app/contract/desktop.ts';
import type { AppInfo } from '../../app/contract/views.ts';

/** Undefined in a browser. */
export const desktop = (window as { desktop?: DesktopBridge }).desktop;
export const useConnection = create(() => ({ isLost: false }));

function openLink(): ClientLink<object> {
  const customJsonSerializers = [
    bytesSerializer(
      (bytes) => bytes.toBase64(),
      (text) => Uint8Array.fromBase64(text),
    ),
  ];
  if (desktop) {
    const { port1, port2 } = new MessageChannel();
    window.postMessage(CONNECT_CHANNEL, '*', [port2]);
    port1.start();
    return new PortLink({ port: port1, customJsonSerializers });
  }
  const websocket = new WebSocket(`ws://${location.host}${location.pathname}`);
  websocket.addEventListener('close', () => useConnection.setState({ isLost: true }));
  return new SocketLink({ websocket, customJsonSerializers });
}

export const api: ContractRouterClient<typeof contract> = createORPCClient(openLink());
export const info: AppInfo = await api.info();

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}
