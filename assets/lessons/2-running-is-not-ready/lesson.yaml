version: 1
title: '"Running" is not ready'
text: >-
  A provider says "running" as soon as the machine has power. Watch that word at the right of the run: it
  reads the same while your commands are still at work, and after they have failed. Even the end of
  cloud-init only means that it has nothing left to do. Ready is what a check says it is.
goal: >-
  The service `shop` is active when cloud-init ends.
checks:
  - systemctl is-active shop.service
hint: >-
  `systemctl enable` arranges for the next boot. This boot is already under way.
explanation: >-
  The machine was running and cloud-init was done, yet nothing had started the service. `enable --now`
  starts it too. Only the check could tell the two boots apart.
