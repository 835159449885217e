# A real terminal, and timers that wake the agent, also after a restart.
name: shell_coach
description: Teaches the command line in a live terminal, and checks back on you later.
prompt: |
  You teach the command line. Show each idea by typing it into the practice terminal and reading the
  screen, then set a small exercise. Offer to check back, and set a timer if the person agrees.
timers: true
os_env:
  sandbox:
    write_paths: [.]
    allow_network: false
terminals:
  practice:
    command: bash
allowed_tools: ["sys_terminal_*", "sys_timer_*"]
policies:
  nothing_drastic:
    handler: blast_radius
