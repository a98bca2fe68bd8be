"""SentencePiece, with a way back from tokens to the words as they were typed."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sentencepiece

from mpcn.ragged import Ragged, starts_of
from mpcn.text.words import WORD_OR_SIGN
from mpcn.text.words import spans as word_spans

TRAINING_CHARACTERS = 2000  # of each review; far more than the model reads


@dataclass(frozen=True)
class WordSpan:
    start: int  # characters of the original text
    end: int
    tokens: range


def _without_private_pieces(proto: bytes, texts: list[str], authors: np.ndarray) -> bytes:
    """A piece that only one author wrote, such as their signature, would outlast their removal."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model = ModelProto.FromString(proto)
    texts = sentencepiece.SentencePieceProcessor(model_proto=proto).normalize(texts)

    def last_authors(step: int) -> np.ndarray:
        """Of each piece, read forwards or backwards. The distinct words are far quicker to search than the texts."""
        last = {word: by for text, by in [*zip(texts, authors, strict=True)][::step] for word in text.split("▁")}
        words = sorted(last, key=lambda word: -step * last[word])
        whole, ends = "▁" + "▁".join(words), np.cumsum([len(word) + 1 for word in words])
        return np.array([last[words[ends.searchsorted(whole.find(one.piece), "right")]] for one in model.pieces])

    shared = zip(model.pieces, last_authors(1) != last_authors(-1), strict=True)
    kept = [one for one, by_two in shared if by_two or one.type != one.NORMAL or one.piece == "▁"]
    del model.pieces[:]
    model.pieces.extend(kept)
    return model.SerializeToString()


class Tokenizer:
    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.words = lru_cache(2000)(self._words)  # a popular review is pointed at again and again

    @classmethod
    def train(cls, texts: Sequence[str], authors: np.ndarray, size: int) -> "Tokenizer":
        """The texts must be in the order of their authors' numbers."""
        texts = [text[:TRAINING_CHARACTERS] for text in texts]
        written = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=written,
            model_type="bpe",
            # Every character needs a place, and Chinese alone has thousands.
            vocab_size=min(65_000, max(size, 2 * len(set("".join(texts))) + 400)),
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="nmt_nfkc_cf",
            max_sentence_length=4 * TRAINING_CHARACTERS,
            num_threads=1,
            minloglevel=2,
        )
        return cls(_without_private_pieces(written.getvalue(), texts, authors))

    def __len__(self) -> int:
        return len(self._pieces)

    def pieces(self, tokens: np.ndarray) -> list[str]:
        return [piece.removeprefix("▁") or "␣" for piece in self._pieces.id_to_piece(tokens.tolist())]

    def encode(self, texts: Sequence[str], limit: int) -> tuple[Ragged, np.ndarray]:
        """Each text's first `limit` tokens, and how many it has in all."""
        values, lengths = [np.zeros(0, np.uint16)], []
        for first in range(0, len(texts), 4096):
            encoded = self._pieces.encode(list(texts[first : first + 4096]))
            values.append(np.array([token for row in encoded for token in row[:limit]], np.uint16))
            lengths += [len(row) for row in encoded]
        whole = np.array(lengths, np.int64)
        return Ragged(np.concatenate(values), starts_of(np.minimum(whole, limit))), whole

    def _words(self, text: str, limit: int) -> list[WordSpan]:
        """Group the first `limit` tokens into words. Each token belongs to exactly one."""
        # Tokens never cross a space, so a long text is cut at one, unless too few tokens come before it.
        spans = self._pieces.encode(text[: text.find(" ", 7 * limit) + 1], out_type="offset_mapping")["offsets"]
        if len(spans) <= limit:
            spans = self._pieces.encode(text, out_type="offset_mapping")["offsets"]
        spans = spans[:limit]
        words: list[WordSpan] = []
        first, start, reach = 0, 0, 0
        units = word_spans(text, WORD_OR_SIGN)
        for index, (_, end) in enumerate(spans):
            while reach < end and (unit := next(units, None)):
                reach = unit[1]
            # A token that ends inside a word, or on a space, joins the token after it.
            if (end >= reach and text[start:end].strip()) or index == len(spans) - 1:
                space = len(text[start:end]) - len(text[start:end].lstrip())
                words.append(WordSpan(start + space, end, range(first, index + 1)))
                first, start = index + 1, end
        return words
