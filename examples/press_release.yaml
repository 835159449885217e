# A workflow: two steps side by side, a draft, a person's review, and the final text.
name: press_release
description: Turns an announcement into a press release, which you review before it is finished.
prompt: Write a press release of at most 150 words, under the best of the headlines.
rules:
  - {id: R001, rule: "Use only facts from the request. Never invent a quote, a number or a date."}
orchestration:
  type: workflow
  steps:
    - name: facts
      harness: {model: haiku}
      systemPrompt: List who, what, when, where and why, one on each line. Write "not given" for any that is missing.
    - name: headlines
      harness: {model: haiku}
      systemPrompt: Suggest three plain headlines of at most ten words.
    - name: draft
      dependsOn: [facts, headlines]  # With no systemPrompt, it has the prompt above.
    - name: review
      type: hitl
      dependsOn: [draft]
      hitl: {kind: review, title: Is this draft ready to finish?}
    - name: finish
      dependsOn: [review]
      systemPrompt: Apply the reviewer's comments to the draft, if there are any. Answer with the release alone.
evals:
  - name: keeps the facts
    input: Fernhill Bakery opens its second shop, in Leeds, on 3 May.
    approvals: allow
    expect:
      - {type: contains, value: Fernhill}
      - {type: contains, value: Leeds}
