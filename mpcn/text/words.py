"""What counts as a word. Saved models look their words up by this pattern, so it must not change."""

import re

import regex

# Scripts without spaces count each character as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_SPACED = rf"{_LETTER}+(?:['’]{_LETTER}+)*"

WORD = regex.compile(rf"(?V1){_SPACED}|[{_UNSPACED}]")
ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*")  # the same on ASCII text, and three times as fast
WORD_OR_PAUSE = regex.compile(rf"{WORD.pattern}|[.,;:!?()。，！？、]")
# What is shaded as one piece on screen: a word with its joiners, or any other whole character.
WORD_OR_SIGN = regex.compile(rf"(?V1){_SPACED}(?:[_\p{{Join_Control}}]+{_SPACED})*|(?=\S)\X")
