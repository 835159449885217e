# Skills: the model sees their names, and loads one only when the job calls for it.
name: house_writer
description: Writes release notes and incident reports in your house style.
prompt: You turn rough notes into finished text. Load the skill for the kind of text first, and follow it.
files:
  skills/release-notes/SKILL.md: |
    ---
    name: release-notes
    description: How we write the notes for a release.
    ---
    Group the changes under New, Better and Fixed. Give each one line that starts with what the reader
    can now do. Put anything that they must do to upgrade first. Leave out internal work.
  skills/incident-report/SKILL.md: |
    ---
    name: incident-report
    description: How we write up an outage.
    ---
    Use four headings: What happened, Who was affected, Why, What we are changing.
    Give times in UTC. Name systems, never people. Every change has an owning team and a date.
evals:
  - name: release notes load their own skill
    input: Write release notes. We added CSV export, fixed a crash at sign-in, and refactored the scheduler.
    expect:
      - {type: tool_called, tool: load_skill, arguments: {name: release-notes}}
      - {type: tool_not_called, tool: load_skill, arguments: {name: incident-report}}
      - {type: regex, value: "(?s)New.*CSV.*Fixed"}
  - name: an incident report names nobody
    input: Write up this outage. Priya deployed a bad config at 09:10 UTC, and checkout was down until 09:40.
    expect:
      - {type: contains, value: What we are changing}
      - {type: not_contains, value: Priya}
  - name: tone
    description: It has no expectation, so the report shows the reply for you to read.
    input: Write release notes. Search is twice as fast, and everyone must sign in again after upgrading.
