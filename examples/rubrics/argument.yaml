# Ordinal indicators. The overall level is the median of those that apply.
title: Argument from sources
levels: [Absent, Beginning, Developing, Secure, Advanced]
context: [prompt, sources]
indicators:
  - id: claim
    name: Claim
    description: Whether the writer takes a position on the question.
    descriptors:
      - No position is taken.
      - A position is only hinted at, or changes.
      - A position is stated in general terms.
      - A clear position is stated and kept.
      - A precise position is stated and kept, with its limits.
  - id: evidence
    name: Evidence
    description: Whether facts from the sources support what is said.
    descriptors:
      - Only opinion, with no fact from the sources.
      - The sources are mentioned vaguely or wrongly.
      - One fact from the sources is used.
      - Several facts from the sources are used accurately.
      - Several facts are used accurately, and what they show is explained.
  - id: counterargument
    name: Counterargument
    description: Whether the other side is considered.
    descriptors:
      - The other side is never mentioned.
      - The other side is dismissed with no reason.
      - An objection is stated but not answered.
      - An objection is stated and answered.
      - The strongest objection is stated fairly and answered with facts.
  - id: synthesis
    name: Synthesis
    description: Whether the sources are related to one another.
    skip_if: {field: source_count, at_most: 1}
    descriptors:
      - No source is used.
      - Only one source is used.
      - Two sources are used, separately.
      - Two sources are compared.
      - The sources are combined into a point that neither makes alone.
