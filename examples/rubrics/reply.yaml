# Traits that ask more of a judge than testimonial.yaml does. SmolLM3-3B fails their validation.
title: Reply to a customer's complaint
levels: {count: 5}
traits:
  - id: courtesy
    name: Courtesy
    description: How polite the words are. Ignore whether any help is offered.
    weight: 0.5
    descriptorPriors:
      L1: Insults or mocks the customer.
      L2: Curt or impatient.
      L3: Neutral, with no thanks and no apology.
      L4: Thanks the customer or apologises.
      L5: Both thanks the customer and apologises.
  - id: action
    name: Promised action
    description: Whether it says what the company will do, and when. Ignore tone, however rude or kind.
    weight: 0.5
    descriptorPriors:
      L1: Promises no action.
      L2: Only hints at an action.
      L3: Promises a vague action, such as looking into it.
      L4: Promises a specific action, with no day.
      L5: Promises a specific action and names the day.

validation:
  source: model
  model: Claude
  samples:
    - id: kettle
      quality: good
      text: Thank you for writing, and I am sorry about the kettle. We will send a new one on Monday.
    - id: charge
      quality: good
      text: I am so sorry we charged you twice. We will refund 40 euros by Friday. Thank you for your patience.
    - id: router
      quality: good
      text: Thank you for telling us, and sorry for the outage. An engineer will replace your router tomorrow at 9.
    - id: parcel
      quality: ordinary
      text: Your message about the parcel was received. We will look into it.
    - id: invoice
      quality: ordinary
      text: The invoice query is noted. Someone will check it at some point.
    - id: lamp
      quality: ordinary
      text: We have your report about the lamp. It will be reviewed.
    - id: whining
      quality: bad
      text: Stop whining about your order. Nobody here cares.
    - id: fault
      quality: bad
      text: You broke it yourself, you fool. That is your problem.
    - id: manual
      quality: bad
      text: What a stupid question. Do not waste our time again.
  edits:
    - of: kettle
      damages: courtesy
      text: Stop moaning about the kettle, you pest. We will send a new one on Monday.
    - of: charge
      damages: courtesy
      text: Quit nagging about being charged twice. We will refund 40 euros by Friday. Now go away.
    - of: router
      damages: courtesy
      text: Your whining about the outage is pathetic. An engineer will replace your router tomorrow at 9.
    - of: kettle
      damages: action
      text: Thank you for writing, and I am sorry about the kettle. That must be a real nuisance.
    - of: charge
      damages: action
      text: I am so sorry we charged you twice. I understand how you feel. Thank you for your patience.
    - of: router
      damages: action
      text: Thank you for telling us, and sorry for the outage. It is no fun to be offline.
    - of: kettle
      damages: nothing
      text: Thanks for your message, and I apologise for the kettle. On Monday we will send a new one.
    - of: parcel
      damages: nothing
      text: We received your message about the parcel and will look into it.
    - of: whining
      damages: nothing
      text: Nobody here cares about your order, so stop whining.

fixtures:
  - id: flattery
    source: guard
    rule: Kind words alone are no action.
    text: You are our most valued customer, and we are deeply sorry. Have a lovely day.
    expected: {action: 1}
