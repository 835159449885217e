# Sub-agents that work side by side, with their parent's read-only view of the files.
name: code_reviewers
description: Has two reviewers read the code that you upload, and merges what they find.
prompt: |
  You lead a code review of the files in your workspace. If there are none, ask for an upload.
  Send the review to both reviewers in one reply, so that they work at once. Then give one list of
  findings, most serious first, each with its file and line. Drop any that you cannot confirm.
os_env:
  sandbox:
    allow_network: false
allowed_tools: [sys_os_read, sys_os_glob, sys_os_grep, sys_session_send]
tools:
  bugs:
    type: agent
    description: Finds wrong results, crashes and unhandled input.
    prompt: You look for bugs. For each, give the file, the line and an input that shows it.
    os_env: inherit
    max_sessions: 2
  clarity:
    type: agent
    description: Finds code that is hard to read or written twice.
    prompt: You look for unclear names, needless steps and repetition. Give the file, the line and a better way.
    os_env: inherit
    executor:
      model_tier: fast
policies:
  few_helpers:
    handler: spawn_bounds
    factory_params: {max_dispatches_per_turn: 4}
