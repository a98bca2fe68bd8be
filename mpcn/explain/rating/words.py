"""A pointed review as the words that were typed, each with its attention and its stars."""

import numpy as np
import torch

from mpcn.data.tokenizer import WordSpan
from mpcn.explain.parts import PointedReview, Word, WordModel, cut_up
from mpcn.explain.review import Review
from mpcn.explain.scenario import Scenario
from mpcn.model.trace import Trace
from mpcn.ragged import Ragged


def merging(spans: list[WordSpan]) -> np.ndarray:
    """[word, token]: 1 where a token is a piece of a word."""
    return np.repeat(np.eye(len(spans)), [len(span.tokens) for span in spans], axis=1)


def pointed_review(
    review: Review, position: int, spans: list[WordSpan], attention: np.ndarray, stars: np.ndarray
) -> PointedReview:
    merge = merging(spans)
    count = merge.shape[1]
    shares, values = (merge @ attention[:count]).tolist(), (merge @ stars[:count]).tolist()
    words, done = [], 0
    for span, share, value in zip(spans, shares, values, strict=True):
        text, space = review.text[span.start : span.end], review.text[done : span.start]
        words.append(Word(text, space, value, share, share * count / len(span.tokens)))
        done = span.end
    unread = review.text[done:]
    return PointedReview(**vars(review), position=position, words=words, unread=unread if unread.strip() else "")


@torch.no_grad()
def attention_model(scenario: Scenario, trace: Trace) -> WordModel:
    """Each side gets the keys of its own tokens alone, and the user's are multiplied by Mw."""
    engine, texts, tables = scenario.engine, [], []
    for side in scenario.sides:
        distinct = np.unique(Ragged.of(side.tokens).values)
        embedded = engine.network.embeddings[torch.from_numpy(distinct).long()]
        tables.append(torch.stack([head.keys(embedded) for head in engine.network.heads[1]]))
        own = []
        for review, tokens in zip(side.evidence, side.tokens, strict=True):
            rows = np.searchsorted(distinct, tokens).tolist()
            spans = engine.tokenizer.words(review.text, engine.config.max_tokens)
            words = [(span.start, span.end, rows[span.tokens.start : span.tokens.stop]) for span in spans]
            own.append(cut_up(review.text, words, read=False))
        texts.append(own)
    heads = zip((tables[0] @ trace.word_matrices.detach()).numpy(), tables[1].numpy(), strict=True)
    return WordModel(texts, "attention", list(map(list, heads)))
