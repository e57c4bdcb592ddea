/** Hover text for users, passwords and SSH, by dotted path. Items of a list share the list's path. */
export const ACCOUNT_TEXTS: Record<string, string> = {
  users:
    "The accounts to create. This replaces the image's list, so include `- default` or its own user, who gets the launch key, is not created.",
  'users.name': 'The login name. For an account that exists already, most other settings are skipped.',
  'users.doas': 'Lines for `/etc/doas.conf`, such as `permit nopass alice`.',
  'users.expiredate': 'The day on which the account stops working, as a quoted `YYYY-MM-DD`.',
  'users.gecos': "The account's full name or comment.",
  'users.groups': 'Further groups to join, as a list or with commas between them.',
  'users.homedir': 'The home folder, if it is not `/home/NAME`.',
  'users.inactive': 'How many days an expired password is still accepted, as a quoted number.',
  'users.lock_passwd':
    'On unless you turn it off, and then no password opens the account, even one set here. Keys still work.',
  'users.no_create_home': 'Makes no home folder.',
  'users.no_log_init':
    'Keeps the account out of `lastlog` and `faillog`, which grow huge with large user ids.',
  'users.no_user_group': "Makes no group of the user's own name.",
  'users.passwd':
    'A password hash, as from `openssl passwd -6`, for a new account only. It needs `lock_passwd: false`.',
  'users.hashed_passwd':
    'A password hash that is also applied to an existing account. It needs `lock_passwd: false`.',
  'users.plain_text_passwd':
    'A password in the clear, which anything that can read user-data can see. It needs `lock_passwd: false`.',
  'users.create_groups': 'Turn this off to have missing `groups` be an error instead of being made.',
  'users.primary_group': "The group that owns the user's new files.",
  'users.selinux_user': 'The SELinux identity that the login maps to, such as `staff_u`.',
  'users.shell': 'The login shell. Without it, Debian and Ubuntu give `/bin/sh`.',
  'users.snapuser': 'On Ubuntu Core, the e-mail address of the Ubuntu One account to make a user from.',
  'users.ssh_authorized_keys': 'Public keys that open this account, each the whole line of a `.pub` file.',
  'users.ssh_import_id':
    'Accounts whose published keys are fetched, such as `gh:octocat`. Needs `ssh-import-id`.',
  'users.ssh_redirect_user': 'Answers the launch key with a note that says to log in as the default user.',
  'users.system': 'Makes a service account: a low user id and no home folder.',
  'users.sudo': 'A sudoers rule without the user name, such as `ALL=(ALL) NOPASSWD:ALL`, or a list of them.',
  'users.uid': 'A fixed numeric user id, without quotes.',
  user: "Changes the image's default user, who gets the launch key. It takes the same settings as an item of `users`.",
  groups: 'Groups to make before any user. An item can also map a group to members that exist already.',

  password: "The default user's password. It must be changed on first login unless `chpasswd.expire` is off.",
  chpasswd: 'Sets the passwords of accounts that exist by then.',
  'chpasswd.expire': 'On unless you turn it off: each user must choose a new password at the next login.',
  'chpasswd.users': 'One item for each account.',
  'chpasswd.users.name': 'The account whose password is set.',
  'chpasswd.users.password': 'The password or its hash, as `type` says.',
  'chpasswd.users.type':
    '`hash` unless you say otherwise. `RANDOM` makes one up and prints it on the console.',
  'chpasswd.list': 'Lines of `name:password`. Use `chpasswd.users` instead.',
  ssh_pwauth: "Whether sshd takes passwords. Left out, the image's setting stays.",

  ssh_authorized_keys: 'Public keys for the default user, in addition to the launch key.',
  allow_public_ssh_keys:
    'Turn this off to keep the keys that the cloud supplies, the launch key too, off the guest.',
  disable_root: 'On for most images: a key login as root only prints which user to use instead.',
  disable_root_opts:
    "The `authorized_keys` options that are put before root's keys while `disable_root` is on.",
  ssh_import_id:
    'Fetches published keys for the default user: `gh:NAME` from GitHub, `lp:NAME` from Launchpad.',
  ssh_keys:
    "The server's own host keys, as `ed25519_private`, `ed25519_public` and so on. Login keys go in `ssh_authorized_keys`.",
  ssh_deletekeys:
    'On unless you turn it off: host keys left in the image are removed, so no two guests share them.',
  ssh_genkeytypes: 'Which kinds of host key to make.',
  ssh_quiet_keygen: 'Keeps the output of `ssh-keygen` out of the log.',
  ssh_publish_hostkeys: 'Hands the public host keys to the cloud, where it can take them, as Google can.',
  'ssh_publish_hostkeys.enabled': 'Turn this off to hand over none.',
  'ssh_publish_hostkeys.blacklist': 'Kinds of key to hold back.',
  ssh: 'What the console shows about SSH. The settings of sshd itself go in a file under `/etc/ssh/sshd_config.d`.',
  'ssh.emit_keys_to_console': 'Turn this off to print no host keys on the console.',
  ssh_key_console_blacklist: 'Kinds of host key whose public half is not printed on the console.',
  ssh_fp_console_blacklist: 'Kinds of host key whose fingerprint is not printed on the console.',
  no_ssh_fingerprints: "Stops the table of each user's authorized keys from being printed on the console.",
  authkey_hash: 'The digest for the fingerprints in that console table of authorized keys, such as `sha256`.',
};
