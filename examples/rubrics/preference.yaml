# Choices that compare two texts, for `quad judge --rubric preference`.
preference:
  prompt: |-
    Two outputs were written for one instruction. Decide which is better. The better output does
    exactly what the instruction asks, no more and no less, and is accurate. Length, polish and
    the order in which they are shown do not count.

    # Instruction
    {input}

    # Output A
    {completion1}

    # Output B
    {completion2}

    # Decision
    Which output follows the instruction better, A or B?
  choice_strings: AB
  choice_scores: {A: 1, B: 0}
  input_outputs:
    input: completion1
    input2: completion2
