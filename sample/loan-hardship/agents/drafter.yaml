name: reasons-drafter
model:
  provider: anthropic
  name: claude-sonnet-4-5
  max_tokens: 1024
instructions:
  inline: |
    Draft `reasons`: two or three plain sentences that explain the recommendation to the borrower.
    Use only the facts that you are given. An officer will read the draft and make the decision.
