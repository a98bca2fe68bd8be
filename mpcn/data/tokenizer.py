"""SentencePiece, with a way back from tokens to the words as they were typed."""

import io
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sentencepiece

from mpcn.ragged import Ragged, starts_of
from mpcn.text.words import WORD_OR_SIGN, between_spaces, in_parts
from mpcn.text.words import spans as word_spans
from mpcn.threads import in_two_threads

TRAINING_CHARACTERS = 2000  # of each review; far more than the model reads
PART = 12_000  # texts that are encoded together


class WordSpan(NamedTuple):
    start: int  # characters of the original text
    end: int
    tokens: range


def _uses(proto: bytes, texts: list[str], authors: np.ndarray) -> pa.Table:
    """A row for each word as the tokenizer spells it: its first and last author, and its number of uses."""
    runs, distinct = between_spaces(pa.array(texts, pa.large_string()))
    by = pa.table({"run": runs.values, "by": np.repeat(authors, runs.lengths)})
    of_runs = by.group_by("run", use_threads=False).aggregate([("by", "min"), ("by", "max"), ("by", "count")])
    spelled = sentencepiece.SentencePieceProcessor(model_proto=proto).normalize(
        distinct.take(of_runs["run"]).to_pylist()
    )
    words = pc.split_pattern(spelled, "▁")  # a run may hold other kinds of space
    of_words = of_runs.take(words.value_parent_indices()).append_column("word", words.values)
    joined = [("by_min", "min"), ("by_max", "max"), ("by_count", "sum")]
    names = {"by_min_min": "first", "by_max_max": "last", "by_count_sum": "uses"}
    return of_words.group_by("word", use_threads=False).aggregate(joined).rename_columns(names)


def _without_private_pieces(proto: bytes, texts: list[str], authors: np.ndarray) -> bytes:
    """A piece that only one author wrote, such as their signature, would outlast their removal."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model = ModelProto.FromString(proto)
    words = _uses(proto, texts, authors)
    first, last, uses = (words[name].to_numpy() for name in ("first", "last", "uses"))
    spelled = [one.piece.replace("▁", " ").encode() for one in model.pieces]  # bytes are far quicker to search

    def holders(pieces: np.ndarray, sign: int) -> np.ndarray:
        """For each piece, a word that holds it: one that several authors use, or else its first or last author's."""
        order = np.lexsort((sign * first, -uses * (first != last)))  # common words first end most searches at once
        whole = (" " + " ".join(words["word"].take(order).to_pylist())).encode()
        ends = np.cumsum(pc.binary_length(words["word"]).to_numpy()[order] + 1)
        return order[ends.searchsorted([whole.find(spelled[piece]) for piece in pieces], "right")]

    held_by = holders(np.arange(len(spelled)), 1)
    by_two = first[held_by] != last[held_by]
    # A piece may also be in different words of different authors.
    doubtful = np.flatnonzero(~by_two)
    by_two[doubtful] = first[held_by[doubtful]] != last[holders(doubtful, -1)]
    pieces = zip(model.pieces, by_two, strict=True)
    kept = [one for one, is_shared in pieces if is_shared or one.type != one.NORMAL or one.piece == "▁"]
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

    def _encode(self, texts: pa.Array, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """No token crosses a space, so what stands between two spaces is encoded once, however often it recurs."""
        runs, distinct = between_spaces(texts)
        encoded = pa.array(self._pieces.encode(distinct.to_pylist(), num_threads=1), pa.large_list(pa.uint16()))
        of_distinct = Ragged(encoded.values.to_numpy(), encoded.offsets.to_numpy())
        before_run = starts_of(of_distinct.lengths[runs.values])  # tokens, counted through all the texts
        before_text = before_run[runs.starts]
        is_read = before_run[:-1] < np.repeat(before_text[:-1] + limit, runs.lengths)
        read = of_distinct.take(runs.values[is_read])
        # The last run that is read of a text may reach past the limit.
        by_text = Ragged(read.values, read.starts[starts_of(is_read)[runs.starts]])
        return by_text.cut(limit).values, np.diff(before_text)

    def encode(self, texts: Sequence[str], limit: int) -> tuple[Ragged, np.ndarray]:
        """Each text's first `limit` tokens, and how many it has in all."""
        parts = in_two_threads(partial(self._encode, limit=limit), in_parts(pa.array(texts, pa.large_string()), PART))
        tokens, whole = map(np.concatenate, zip(*parts, strict=True))
        return Ragged(tokens, starts_of(np.minimum(whole, limit))), whole

    def _words(self, text: str, limit: int) -> list[WordSpan]:
        """Group the first `limit` tokens into words. Each token belongs to exactly one."""
        # Tokens never cross a space, so a long text is cut at one, unless too few tokens come before it.
        spans = self._pieces.encode(text[: text.find(" ", 7 * limit) + 1], out_type="offset_mapping")["offsets"]
        if len(spans) <= limit:
            spans = self._pieces.encode(text, out_type="offset_mapping")["offsets"]
        ends = [end for _, end in spans[:limit]]
        read = text[: text.find(" ", max(ends, default=0)) + 1] or text
        word_ends = {end for _, end in word_spans(read, WORD_OR_SIGN)}
        words = []
        first = start = 0  # the next word's first token, and its first character
        for count, end in enumerate(ends, 1):
            # A token that ends inside a word, or on a space, joins the token after it.
            if (end > start and end in word_ends) or count == len(ends):
                words.append(WordSpan(end - len(text[start:end].lstrip()), end, range(first, count)))
                first = count
                start = end
        return words
