# Choices, in the format of OpenAI Evals.
correct:
  prompt: |-
    Check a submitted answer against the reference answer. Wording does not matter, only facts.

    Question: {input}
    Reference answer: {ideal}
    Submitted answer: {completion}

    Is the submitted answer correct, incomplete (right as far as it goes), or wrong?
  choice_strings: [Correct, Incomplete, Wrong]
  choice_scores: {Correct: 1, Incomplete: 0.5, Wrong: 0}
  threshold: 1
  input_outputs:
    input: completion
