"""SentencePiece, with a way back from tokens to the words as they were typed."""

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sentencepiece

from mpcn.ragged import Ragged, starts_of
from mpcn.text.words import WORD_OR_SIGN
from mpcn.text.words import spans as word_spans

TRAINING_CHARACTERS = 2000  # of each review; far more than the model reads


class WordSpan(NamedTuple):
    start: int  # characters of the original text
    end: int
    tokens: range


def _without_private_pieces(proto: bytes, texts: list[str], authors: np.ndarray) -> bytes:
    """A piece that only one author wrote, such as their signature, would outlast their removal."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model = ModelProto.FromString(proto)
    split = pc.split_pattern(sentencepiece.SentencePieceProcessor(model_proto=proto).normalize(texts), "▁")
    uses = pa.table({"word": split.values, "by": np.repeat(authors, np.diff(split.offsets))})
    words = uses.group_by("word", use_threads=False).aggregate([("by", "min"), ("by", "max"), ("by", "count")])
    least, most, count = (words[f"by_{name}"].to_numpy() for name in ("min", "max", "count"))

    def outermost(sign: int) -> np.ndarray:
        """For each piece, a word that holds it: one that several authors use, or else its first or last author's."""
        order = np.lexsort((sign * least, -count * (least != most)))  # common words first end most searches at once
        whole = "▁" + "▁".join(words["word"].take(order).to_pylist())
        ends = np.cumsum(pc.utf8_length(words["word"]).to_numpy()[order] + 1)
        return order[ends.searchsorted([whole.find(one.piece) for one in model.pieces], "right")]

    shared = zip(model.pieces, least[outermost(1)] != most[outermost(-1)], strict=True)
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
        """A rare character is read by its bytes, and of those only an ASCII one can be shown."""
        return [self._pieces.decode([token]).strip().replace("\ufffd", "(byte)") or "␣" for token in tokens.tolist()]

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
        ends, words, first, start = [end for _, end in spans[:limit]], [], 0, 0
        read = text[: text.find(" ", max(ends, default=0)) + 1] or text
        word_ends = {end for _, end in word_spans(read, WORD_OR_SIGN)}
        for count, end in enumerate(ends, 1):
            # A token that ends inside a word, or on a space, joins the token after it.
            if (end > start and end in word_ends) or count == len(ends):
                words.append(WordSpan(end - len(text[start:end].lstrip()), end, range(first, count)))
                first, start = count, end
        return words
