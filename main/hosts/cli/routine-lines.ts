// What every boot prints, whatever its user-data: network tables, stage banners, and ssh-keygen at work.
const CLOUD_INIT_ROUTINE =
  /^(?:ci-info: [+|]|Cloud-init v\. \S+ (?:running|finished) |Generating public\/private \S+ key pair\.$|Your (?:identification|public key) has been saved in \/etc\/ssh\/ssh_host_)/;
const HOST_KEY_SAVED = 'Your public key has been saved in /etc/ssh/ssh_host_';
const KEY_PICTURE = /^(?:The key fingerprint is:|SHA256:\S+ .*|The key's randomart image is:|[+|].{17}[+|])$/;

const SYSTEMD_ROUTINE = /^(?:\[ {2}OK {2}\] | {9}[A-Z]\w+ing |$)/;
const CONSOLE_PREFIX = /^\[[\d. ]+\] cloud-init\[\d+\]: /;

/** Tells of each line of cloud-init's output, in order, whether it is worth a person's attention. */
export function outputFilter(): (line: string) => boolean {
  // The picture of a key that the user's own script made is the user's output, and stays.
  let isInHostKey = false;
  return (line) => {
    isInHostKey = line.startsWith(HOST_KEY_SAVED) || (isInHostKey && KEY_PICTURE.test(line));
    return !isInHostKey && !CLOUD_INIT_ROUTINE.test(line);
  };
}

/** The same for the console, where systemd's reports of success come in between. */
export function consoleFilter(): (line: string) => boolean {
  const isShown = outputFilter();
  return (line) => !SYSTEMD_ROUTINE.test(line) && isShown(line.replace(CONSOLE_PREFIX, ''));
}
