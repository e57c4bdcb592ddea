// What every boot prints, whatever its user-data: network tables, stage banners, and ssh-keygen at work.
const CLOUD_INIT_ROUTINE =
  /^(?:ci-info: [+|]|Cloud-init v\. \S+ (?:running|finished) |Generating public\/private \S+ key pair\.$|Your (?:identification|public key) has been saved in \/etc\/ssh\/ssh_host_)/;
const HOST_KEY_SAVED = 'Your public key has been saved in /etc/ssh/ssh_host_';
const KEY_PICTURE = /^(?:The key fingerprint is:|SHA256:\S+ .*|The key's randomart image is:|[+|].{17}[+|])$/;

/** Tells of each line of cloud-init's output, in order, whether it is routine. It keeps its place in `state`. */
export function isRoutine(state: { isInHostKey: boolean }, line: string): boolean {
  // The picture of a key that the user's own script made is the user's output, and stays.
  state.isInHostKey = line.startsWith(HOST_KEY_SAVED) || (state.isInHostKey && KEY_PICTURE.test(line));
  return state.isInHostKey || CLOUD_INIT_ROUTINE.test(line);
}
