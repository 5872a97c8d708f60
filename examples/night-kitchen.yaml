# A world written from scratch. It has no canon, so everything runs except the comparison with an
# author's ending. Try it at no cost:  animask run examples/night-kitchen.yaml --model mock:any

format: 1
title: The Night Kitchen

description: >-
  The Marigold is a family hotel in a spa town that has seen better years. Its kitchen is in the
  basement, the office is one flight up, and everyone who works there has known the others for ages.

situation: >-
  It is two in the morning, and ninety wedding guests will sit down at noon. The cold room has failed.
  Odile and Benedek stand before forty trays of salmon that are no longer quite cold, and someone has to
  sign the temperature log.

places:
  Kitchen: Steel tables, a dead cold room and a clipboard on a nail.
  Office: A desk, a safe and the hotel's only working telephone.

cast:
  - name: Odile
    aliases: [Chef]
    place: Kitchen
    persona:
      traits: [Exacting, Slow to admit a mistake]
      values: Nobody leaves her table the worse for it.
      speech: Short orders, and no raised voice.
      rules:
        - topic: conflict
          when: someone questions her work in front of others
          then: she finds a fault in theirs
      relations:
        Benedek: The best apprentice she has had. She has never told him.
        Mrs Achterberg: Gave her a job when nobody else would.
      goal: Get through the wedding with her name intact.
    knowledge:
      body: Fifty-eight, head chef for nineteen years.
      secrets: She switched off the cold room's alarm last week because it kept her awake.

  - name: Benedek
    place: Kitchen
    persona:
      traits: [Honest to the point of rudeness, Afraid of being sent home]
      rules:
        - topic: values
          when: he is asked to put his name to something untrue
          then: he asks for the order in writing
      relations:
        Odile: He copies even the way she folds a cloth.
      goal: Keep the salmon off the tables without losing his place.
    knowledge:
      body: Twenty, an apprentice in his last month.
      memories: At midnight he read eleven degrees on the cold room's dial.

  - name: Mrs Achterberg
    place: Office
    persona:
      traits: [Charming, Ruthless when cornered]
      motivation: She will not be the Achterberg who lost the hotel.
      goal: Have the wedding served and paid for in full.
    knowledge:
      state: Going through the accounts for the third time.
      secrets: The bank takes the hotel on Monday unless the wedding is paid for.

minors:
  Fishmonger: Opens at five, and gives the Marigold no more credit.

processes:
  - text: The breakfast staff come in by the kitchen door.
    due_hours: 4
    place: Kitchen
  - text: The wedding guests sit down to eat.
    due_hours: 10

facts:
  - The bride's father is the district health inspector.

ledger:
  tension: Will the salmon be served, and who will answer for it?
