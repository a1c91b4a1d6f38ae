# Traits, with the evidence that `quad validate --rubric testimonial` weighs.
title: Guest comments to quote on a hotel restaurant's page
levels: {count: 5}
traits:
  - id: praise
    name: Sentiment
    description: How does the guest feel?
    weight: 0.5
    descriptorPriors:
      L1: Very negative
      L2: Negative
      L3: Neutral
      L4: Positive
      L5: Very positive
  - id: food
    name: Topic
    weight: 0.5
    subCriteria:
      - question: Is the text about food?
        weight: 1

validation:
  source: model
  model: Claude
  samples:
    - id: fish
      quality: good
      text: The dinner was wonderful. The fish and the lemon tart were the best I have ever eaten!
    - id: bread
      quality: good
      text: Superb breakfast, with warm bread and ripe fruit. I loved every bite!
    - id: curry
      quality: good
      text: What a fantastic meal. The lamb curry was perfect, and so was the mango ice cream.
    - id: soup
      quality: ordinary
      text: The soup was average and the pasta was all right.
    - id: sandwich
      quality: ordinary
      text: Lunch was a cheese sandwich, neither good nor bad.
    - id: eggs
      quality: ordinary
      text: They serve eggs and toast. Both were average.
    - id: parking
      quality: bad
      text: The parking was terrible and the lift was broken. Never again.
    - id: shower
      quality: bad
      text: A filthy shower and a noisy corridor. I hated my stay.
    - id: wifi
      quality: bad
      text: Awful wifi, and the heating failed twice. A dreadful place.
  edits:
    - of: fish
      damages: praise
      text: The dinner was awful. The fish and the lemon tart were the worst I have ever eaten!
    - of: bread
      damages: praise
      text: Dreadful breakfast, with stale bread and rotten fruit. I hated every bite!
    - of: curry
      damages: praise
      text: What a terrible meal. The lamb curry was burnt, and the mango ice cream was sour.
    - of: fish
      damages: food
      text: The room was wonderful. The bed and the sea view were the best I have ever had!
    - of: bread
      damages: food
      text: Superb pool, with warm water and soft towels. I loved every minute!
    - of: curry
      damages: food
      text: What a fantastic spa. The sauna was perfect, and so was the massage.
    - of: fish
      damages: nothing
      text: Dinner was wonderful. I have never eaten better fish or a better lemon tart!
    - of: soup
      damages: nothing
      text: The pasta was all right and the soup was average.
    - of: parking
      damages: nothing
      text: Never again. The lift was broken and the parking was terrible.

fixtures:
  - id: garden
    source: guard
    rule: Praise for anything else says nothing of the food.
    text: A wonderful garden and a superb library. I loved it here!
    expected: {food: 1}
