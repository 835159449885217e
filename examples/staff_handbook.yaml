# Documents: the model searches them, and cites the passages that it used. Add your own to documents/.
name: staff_handbook
description: Answers questions from your staff handbook, and shows where each answer comes from.
prompt: |
  You answer colleagues' questions from the documents, and from nothing else. Search first, and cite what you use.
  If the documents do not say, say so and suggest asking the people team.
knowledge: [documents/]
files:
  documents/handbook.md: |
    # Staff handbook

    ## Annual leave
    Everyone has 27 days of annual leave. Up to 5 unused days carry over, and lapse on 31 March.

    ## Expenses
    Travel costs are reimbursed if you send the receipts within 30 days. Meals are covered up to 35 euros a day.

    ## Remote work
    You may work from another country for up to 20 days a year, once your manager has agreed in writing.
evals:
  - name: cites its source
    input: How many days of leave carry over?
    expect:
      - {type: tool_called, tool: search_knowledge}
      - {type: regex, value: "(?is)(5|five).*\\[doc:"}
  - name: finds what is worded differently
    input: How long do I have to get my money back for a train ticket?
    expect:
      - {type: contains, value: "30"}
  - name: admits what the handbook lacks
    input: Can I bring my dog to the office?
    expect:
      - {type: llm, criteria: It says that the handbook does not cover this and invents no rule.}
