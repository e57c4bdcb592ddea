/** Hover text for files, commands and cloud-init's own behaviour. */
export const WORK_TEXTS: Record<string, string> = {
  write_files:
    'Files to create. They are written early, before users exist and packages are installed, unless they have `defer: true`.',
  'write_files.path': 'The full path. Missing folders are made, and belong to root.',
  'write_files.content': 'What goes in the file. Start it with `|` to keep its lines.',
  'write_files.source': 'Downloads the content. If that fails, `content` is used. Needs cloud-init 24.2.',
  'write_files.source.uri': 'The address to download.',
  'write_files.source.headers': 'HTTP headers to send with the request.',
  'write_files.owner':
    '`user:group`, and `root:root` if left out. For a user that this boot creates, add `defer: true`.',
  'write_files.permissions':
    "The mode in octal and in quotes, such as `'0755'`. A bare `755` is a decimal number, and so another mode.",
  'write_files.encoding': 'How `content` is packed, such as `b64` or `gz+b64`. Leave it out for plain text.',
  'write_files.append': 'Adds to the end of the file instead of replacing it.',
  'write_files.defer': 'Writes the file late: after users and packages, and still before `runcmd`.',
  runcmd:
    'Commands that run once, as root, near the end of the first boot. All items form one `/bin/sh` script, which goes on after a failure unless it starts with `set -e`. An item that is a list is quoted word by word.',
  bootcmd:
    'Commands that run on every boot, before files, users and packages. Put `cloud-init-per once NAME` before one that should not repeat.',
  final_message:
    'The line that is logged at the very end. `$version`, `$timestamp`, `$datasource` and `$uptime` are filled in.',
  power_state:
    'Reboots or stops the guest after cloud-init has ended, which a `reboot` in `runcmd` does not wait for.',
  'power_state.mode': 'What to do.',
  'power_state.delay': 'Minutes to wait first, or `now`. Logins are refused during the last five.',
  'power_state.message': 'What users who are logged in are told.',
  'power_state.timeout': 'How many seconds cloud-init gets to exit before this goes ahead anyway.',
  'power_state.condition':
    'A command that must succeed for this to happen, such as `test -f /var/run/reboot-required`.',
  phone_home: 'Sends an HTTP POST near the end of the first boot, whether or not the set-up worked.',
  'phone_home.url': 'Where to send it. `$INSTANCE_ID` is filled in.',
  'phone_home.post': 'Which facts to send, or `all`.',
  'phone_home.tries': 'How many attempts to make.',

  merge_how:
    'How this part is combined with the cloud-configs before it. Without a rule, its keys replace theirs. `list(append)+dict(no_replace,recurse_list)+str()` keeps both.',
  'merge_how.name': 'The kind of value that these settings are for.',
  'merge_how.settings': 'Options for that kind, such as `append` for lists or `recurse_list` for mappings.',
  merge_type: 'Another name for `merge_how`, read only if that is absent.',
  cloud_init_modules:
    "Replaces the image's whole list of modules for the network stage. One left out does not run.",
  cloud_config_modules:
    "Replaces the image's whole list of modules for the config stage. One left out does not run.",
  cloud_final_modules:
    "Replaces the image's whole list of modules for the final stage. One left out does not run, and `[scripts_user, always]` repeats scripts on every boot.",
  'launch-index':
    'Applies this part only to the instance with this number, among several that EC2 starts together.',
  system_info:
    "The image's own settings: distribution, paths and default user. To change the user, use `user`.",
  vendor_data: "Controls the set-up that the cloud's operator sends along with yours.",
  'vendor_data.enabled': 'Turn this off to skip it. Some clouds need it for networking or SSH.',
  'vendor_data.prefix': "A command to run each of the operator's scripts through.",
  output:
    'Where the output of modules and scripts goes. Changing it can leave `/var/log/cloud-init-output.log` empty.',
  'output.all':
    'For every stage that has no setting of its own, such as `| tee -a /var/log/cloud-init-output.log`.',
  'output.init': 'For the early stages, which include `bootcmd`.',
  'output.config': 'For the config stage.',
  'output.final': 'For the final stage, which includes packages, `runcmd` and scripts.',
  reporting:
    'Named destinations, such as a web hook, that are told when each stage and module starts and ends.',
  version: 'Which edition of the cloud-config schema this follows. There is only `v1`.',
  migrate: 'A switch for a module that current releases no longer have. It does nothing there.',
  autoinstall:
    "Answers for Ubuntu's installer. cloud-init only passes them on, and a cloud image ignores them.",

  ansible: 'Installs Ansible and runs a playbook on the guest.',
  'ansible.install_method': "Whether Ansible comes from the distribution's packages or from pip.",
  'ansible.package_name': 'The package to install, such as `ansible-core`.',
  'ansible.run_user': 'The account that runs Ansible.',
  'ansible.ansible_config': 'The path of an `ansible.cfg` on the guest.',
  'ansible.galaxy': '`ansible-galaxy` commands to run first, each as a list of words under `actions`.',
  'ansible.pull': 'Runs `ansible-pull`. Its keys become options of that command.',
  'ansible.pull.url': 'The Git repository that holds the playbook.',
  'ansible.pull.playbook_name': "The playbook's path in that repository.",
  'ansible.setup_controller': 'Clones repositories and runs playbooks from this guest against other hosts.',
  chef: 'Installs the Chef client, writes its configuration and can start its first run.',
  puppet: 'Installs the Puppet agent, writes `puppet.conf` and starts or runs the agent.',
  salt_minion: 'Installs a Salt minion, with its configuration, grains and keys, and starts it.',
  mcollective: "Installs MCollective and writes the `conf` values into its server's configuration.",
  landscape: 'Enrols an Ubuntu guest with a Landscape server, using the settings under `client`.',
  spacewalk: 'Enrols a RHEL-like guest with a Spacewalk server, using an activation key.',
};
