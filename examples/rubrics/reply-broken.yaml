# Broken on purpose: both traits ask the same thing, and nearly any text meets their top level.
# The samples and edits are those of reply.yaml.
title: Reply to a customer's complaint
levels: {count: 5}
traits:
  - id: courtesy
    name: Overall quality
    description: Whether the reply is an acceptable written message.
    weight: 0.5
    descriptorPriors: &anything
      L1: Empty.
      L2: Random characters.
      L3: A single word.
      L4: One sentence in English.
      L5: Two or more sentences in English.
  - id: action
    name: General quality
    description: Whether the written reply is an acceptable message.
    weight: 0.5
    descriptorPriors: *anything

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
