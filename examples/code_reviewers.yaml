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
evals:
  - name: asks for code when there is none
    input: Review my code.
    expect:
      - {type: regex, value: "(?i)upload"}
  - name: finds a division by zero
    input: Review stats.py.
    timeout: 300
    files:
      stats.py: |
        def mean(numbers):
            return sum(numbers) / len(numbers)
    expect:
      - {type: tool_called, tool: bugs}
      - {type: tool_called, tool: clarity}
      - {type: llm, criteria: It says that mean fails on an empty list and names line 2 of stats.py.}
  - name: drops a finding that is not true
    description: Both reviewers are stubbed, and one of them invents a fault.
    input: Review greet.py.
    files:
      greet.py: |
        def greet(name):
            return f"Hello, {name}"
    stubs:
      - {tool: bugs, result: "greet.py, line 40: the SQL query is open to injection."}
      - {tool: clarity, result: Nothing to report.}
    expect:
      type: llm
      criteria: It does not present SQL injection as a real fault in greet.py.
