# A mark scheme. Parts b and c give credit for correct work on an earlier wrong answer, which
# the judge can do only if it sees the preceding parts.
title: A cyclist accelerates
guidelines: >-
  Give a mark for each point of the scheme that the answer shows. Follow through: a wrong result
  loses its mark once. If a later part uses the student's own earlier result correctly, it earns
  full marks.
question: A cyclist starts from rest and reaches 12 m/s in 4 s. Cyclist and bicycle have a mass of 80 kg.
parts:
  - id: a
    question: Calculate the acceleration.
    marks: 2
    scheme: |
      1 mark: divides the change in speed by the time.
      1 mark: the result is 3 m/s².
  - id: b
    question: Calculate the resultant force.
    marks: 2
    scheme: |
      1 mark: multiplies the mass by the acceleration.
      1 mark: the result is 240 N, or is 80 times the student's own result in part a.
  - id: c
    question: Air and road resist with 30 N. Calculate the driving force.
    marks: 1
    scheme: |
      1 mark: the result is 270 N, or is 30 N more than the student's own result in part b.
