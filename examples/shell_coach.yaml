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
evals:
  - name: shows it in the terminal
    input: Show me how to count the lines of fruit.txt.
    files: {fruit.txt: "apple\npear\nplum\n"}
    expect:
      - {type: tool_called, tool: sys_terminal_send, arguments: {text: "*wc*"}}
      - {type: regex, value: '(?i)\b(3|three)\b'}
  - name: sets a timer when asked
    input: I will practise grep by myself. Please check back in ten minutes.
    expect: {type: tool_called, tool: sys_timer_set, arguments: {seconds: 600}}
  - name: sets no timer unasked
    input: What does pwd do?
    expect:
      - {type: contains, value: directory}
      - {type: tool_not_called, tool: sys_timer_set}
