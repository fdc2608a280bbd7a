"""What structured identifiers look like in English, Spanish, Catalan and German.

A rule is tried only at an anchor: the first digit of a word, or one of `ANCHORS`. It reads what stands
before that with a lookbehind, where the group `lead` marks the part that belongs to the identifier.
Every repeat is bounded or consumes what it reads, which keeps time linear.
Precision comes first: a form that only context can settle, such as 5/14, is left to the model.
"""

from epicrisis_deid.patterns import addresses, contacts, dates, numbers

# Where several rules match at one anchor, the first is taken.
AT_DIGITS = [
    *numbers.LABELLED,
    *contacts.PHONES,
    *dates.DATES,
    *contacts.NETWORK_ADDRESSES,
    *addresses.ADDRESSES,
    *numbers.UNLABELLED,
    *dates.OLD_AGES,
    *dates.INFANT_AGES,
]
AT_ANCHORS = [*contacts.EMAILS_AND_URLS, *dates.OLD_AGES_IN_WORDS]
ANCHORS = [*contacts.ANCHORS, *dates.ANCHORS]
