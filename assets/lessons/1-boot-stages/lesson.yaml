version: 1
title: The boot stages
text: >-
  cloud-init works in four stages: local, network, config and final. The stage of a module decides when it
  runs, and its place in your file does not. This file writes a configuration and then copies it, or so it
  reads. Boot it and look at the Timeline.
goal: >-
  The guest has a copy of the configuration in `/srv/shop.conf`.
checks:
  - grep -q 8080 /srv/shop.conf
hint: >-
  `bootcmd` runs early in the network stage, before `write_files`. Which key runs commands in the final
  stage?
explanation: >-
  `bootcmd` ran before the file was written. The commands of `runcmd` run in the final stage, when files,
  users and packages are all there.
